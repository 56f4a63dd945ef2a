"""A published datasheet in Chromium."""

import pytest

import ccaudit
from ccaudit_audit.render.style import WIDTH_INCHES
from tests.support.browser import DESKTOP, PHONE, accessibility_faults, browser, fits_the_screen, watched_page
from tests.support.made_up_resources import varied_pages
from tests.support.planted_results import FOLDED
from tests.support.samples import write_corpus

__all__ = ["browser"]


def tokens_column(page):
    return page.locator("table:has(th:has-text('Tokens')) td:nth-child(2)").all_inner_texts()


def test_hostile_text_on_a_phone(browser, sheet):
    page, events = watched_page(browser, PHONE)
    address = (sheet / "datasheet.html").as_uri()
    page.goto(address)

    page.click(".appendix > summary")
    assert not page.get_by_text(FOLDED).is_visible()
    page.click(".content-note summary")
    assert page.get_by_text(FOLDED).is_visible()
    assert fits_the_screen(page)
    assert page.evaluate("[...document.images].map(image => !!image.alt && image.naturalWidth)") == [1740]
    targets = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash)")
    assert len(targets) > 10 and all(page.locator(target).count() == 1 for target in targets)

    page.click("th button:text-is('Tokens')")
    assert tokens_column(page)[:2] == ["7,654,321", "1,000"]
    page.click("th button:text-is('Tokens')")
    assert tokens_column(page)[:2] == ["9", "100"]
    assert events == [address]


def test_tables_read_without_scripts(browser, sheet):
    page = browser.new_page(java_script_enabled=False)
    page.goto((sheet / "datasheet.html").as_uri())
    page.click(".appendix > summary")
    assert tokens_column(page)[:3] == ["7,654,321", "9", "1,000"]
    assert page.locator("button").count() == 0


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp("read"), varied_pages(200)
    kept, removed = (
        write_corpus(folder / "kept.jsonl", pages[:40] + pages[90:]),
        write_corpus(folder / "gone.jsonl", pages[40:90]),
    )
    sections = ["sources", "duplicates", "personal_data", "funnel", "identity_pmi", "machine_text"]
    ccaudit.datasheet(kept, folder / "out", excluded=removed, sections=sections, workers=1)
    return (folder / "out/datasheet.html").as_uri()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_first_screen_and_the_keyboard(browser, address, viewport):
    page, _ = watched_page(browser, viewport)
    page.goto(address)
    for part in (".key-figures", "#figure-kept_and_removed", "#main-findings + ul > li:has-text('Concern')"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < viewport["height"], part
    assert accessibility_faults(page) == []

    assert not page.locator("#funnel").is_visible()
    page.get_by_role("link", name="More").first.press("Enter")
    page.wait_for_function("Math.abs(document.getElementById('funnel').getBoundingClientRect().top) < 50")
    assert accessibility_faults(page) == []

    page.locator("summary:text-is('Method and limit')").first.focus()
    assert not page.get_by_text("Tokens are those of spaCy").is_visible()
    page.keyboard.press("Enter")
    assert page.get_by_text("Tokens are those of spaCy").is_visible()

    sites = page.locator("figure:has(label:has-text('Look up a site'))")
    assert sites.locator("th button").count() == 0  # It shows only its first rows.
    shown = sites.locator("td:first-child").all_inner_texts()
    unseen = next(site for page in varied_pages(200)[90:] if (site := page["url"].split("/")[2]) not in shown)
    sites.get_by_role("searchbox").press_sequentially(unseen)
    assert unseen in sites.locator("td:first-child").all_inner_texts()

    domains = page.locator("figure:has(label:has-text('Look up a domain'))")
    second = domains.locator("td:first-child").all_inner_texts()[1]
    for typed in (f"www.{second}", f" HTTPS://www.{second}:8080/a/b?c=d.org", f"{second}?page=2"):
        domains.get_by_role("searchbox").fill(typed)
        assert domains.locator("td:first-child").first.inner_text() == second
    domains.get_by_role("searchbox").fill(f"not{second}")
    assert domains.locator("td").count() == 0


def test_figures_tables_and_contents_on_a_phone(browser, address):
    page, _ = watched_page(browser, PHONE)
    page.goto(address + "#appendix")
    figure = page.locator("figure.picture:visible").last
    pixels_a_point = figure.locator("img").bounding_box()["width"] / (72 * WIDTH_INCHES)
    assert 8 * pixels_a_point > 10 and fits_the_screen(page)
    above = "own => getComputedStyle(own, '::before').content"
    assert "scrolls sideways" in figure.evaluate(above)
    figure.get_by_role("button", name="Fit to screen").press("Enter")
    assert figure.locator("img").bounding_box()["width"] < PHONE["width"]
    assert figure.evaluate(above) == "none"

    wide = page.locator("figure.table.overflows:visible").first
    wide.locator(".scroll").evaluate("box => box.scrollLeft = 500")
    assert wide.locator("td.name").first.bounding_box()["x"] >= 0
    assert "scrolls sideways" in wide.locator("figcaption").evaluate(
        "own => getComputedStyle(own, '::after').content"
    )

    page.get_by_role("link", name="Contents", exact=True).click()
    assert 0 <= page.locator("#contents").bounding_box()["y"] + 1 < 50
