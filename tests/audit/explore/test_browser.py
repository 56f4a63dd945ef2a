"""The explorer in Chromium, on a desktop and on a phone, by pointer and by keyboard."""

import pytest
from upath import UPath

import ccaudit
from ccaudit_audit.explore.labelling import Sheet
from tests.audit.explore.conftest import HOSTILE
from tests.support.browser import DESKTOP, PHONE, accessibility_faults, fits_the_screen, watched_page


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_a_number_to_a_document(browser, explorer, viewport):
    page, events = watched_page(browser, viewport)

    def is_sound():
        assert accessibility_faults(page) == []
        return fits_the_screen(page)

    page.goto(explorer.address)
    assert is_sound()
    page.get_by_text("Open the appendix").click()
    page.get_by_label("Look up a site").fill("https://HOSTILE.example.org/page")
    page.locator("figure:has(tr:has-text('hostile.example.org')) td a[href*='site=hostile']").first.click()
    assert page.inner_text("#total") == "1 document"

    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("trellis")
    press(page, "Enter")
    assert page.locator("mark").all_inner_texts() == ["trellis"]
    assert "site=hostile" in page.url and is_sound()

    page.get_by_label("Show every occurrence").check()
    press(page, "Enter")
    assert page.locator(".concordance mark").count() == 1 and is_sound()

    page.locator(".concordance a").first.focus()
    press(page, "Enter")
    assert HOSTILE in page.inner_text(".text")
    assert "Home | About" in [text.strip() for text in page.locator("del").all_inner_texts()]
    assert "0.3" in page.inner_text(".verdicts:has-text('score')") and is_sound()
    assert [event for event in events if not event.startswith(explorer.address)] == []


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_moving_a_threshold(browser, explorer, records, viewport):
    page, _ = watched_page(browser, viewport)
    page.goto(f"{explorer.address}threshold")
    scores = [record["score"] for record in records if "score" in record]
    page.get_by_role("slider").focus()
    press(page, "ArrowRight")
    threshold = float(page.input_value("[name=at]"))
    assert threshold > 3
    assert page.inner_text(".removed .total") == str(sum(score < threshold for score in scores))
    assert (
        page.locator(".kept .detail").first.inner_text()
        == f"score {min(s for s in scores if s >= threshold):g}"
    )
    assert page.locator(".removed .detail").first.inner_text() == "score 3"
    assert f"No score is recorded for {len(records) - len(scores)} documents" in page.inner_text("main")
    assert accessibility_faults(page) == [] and fits_the_screen(page)


def test_labels_by_keyboard_outlast_a_restart_and_reach_the_estimates(
    browser, explorer, what_if_options, sheet_path
):
    page, _ = watched_page(browser, PHONE)
    page.goto(f"{explorer.address}review")
    page.get_by_role("button", name="Draw a sample").focus()
    press(page, "Enter")
    assert accessibility_faults(page) == [] and fits_the_screen(page)
    for key in ("1", "2", "3", "ArrowLeft"):  # Without waiting for any page.
        page.keyboard.press(key)
    page.wait_for_selector("main[aria-busy=false]")
    assert page.inner_text("[aria-pressed=true]").split() == ["3", "junk"]
    page.get_by_role("button", name="harmless").click()
    page.wait_for_selector("main[aria-busy=false]")
    assert [row["label"] for row in Sheet(UPath(sheet_path)).pages[:4]] == [
        "harmless",
        "offensive",
        "harmless",
        "",
    ]
    page.get_by_role("link", name="What the labels say so far").click()
    assert "offensive: " in page.inner_text(".estimates")
    assert accessibility_faults(page) == [] and fits_the_screen(page)

    with ccaudit.explore(
        **what_if_options, sections=["overview"], review=sheet_path, no_browser=True
    ) as again:
        page.goto(f"{again.address}review")
        assert (page.inner_text("h2"), page.inner_text("main label").split()[0]) == ("Page 4", "3")
    labels = ccaudit.review(labels=sheet_path).tables["hand_check_labels"]
    assert set(labels.loc[labels["documents"] > 0, "label"]) == {"harmless", "offensive"}


def test_a_document_has_its_verdict_at_the_moved_threshold(browser, explorer):
    page, _ = watched_page(browser, DESKTOP)
    page.goto(f"{explorer.address}threshold?at=4.05")
    page.locator(".removed li a").first.click()
    assert " ".join(page.text_content(".verdict").split()) == (
        "Would be removed by “score < 4.05”, the threshold that you chose: its value is 4. "
        "Back to the threshold"
    )
    page.get_by_role("link", name="Back to the threshold").click()
    assert page.input_value("[name=at]") == "4.05"


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_back_returns_to_the_same_place(browser, explorer, records, viewport):
    """Playwright turns the browser's back-forward cache off."""
    page, _ = watched_page(browser, viewport)

    def leave_by(link, go_back):
        link.scroll_into_view_if_needed()
        state = """async () => {
            for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
            return [scrollY, [...document.querySelectorAll("details")].map((each) => each.open)];
        }"""
        before = page.evaluate(state)
        with page.expect_navigation():
            link.dispatch_event("click")
        with page.expect_navigation():
            go_back()
        assert page.evaluate(state) == before and before[0] > 0

    page.goto(explorer.address)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    leave_by(page.locator("details td a[href^=search]").last, page.go_back)

    page.goto(f"{explorer.address}search?page=2")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    leave_by(page.locator(".documents a").last, page.get_by_role("link", name="Back to the search").click)
    assert "page=2" in page.url

    page.locator(".range select").first.select_option("2017")
    with page.expect_navigation():
        page.locator(".range button").click()
    since = [each for each in records if each.get("timestamp", "") >= "2017"]
    assert page.inner_text("#total") == f"{len(since)} documents"
