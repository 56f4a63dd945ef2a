import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.planted_results import FOLDED

PHONE = {"width": 375, "height": 700}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def tokens_column(page):
    return page.locator("table:has(th:has-text('Tokens')) td:nth-child(2)").all_inner_texts()


def test_the_page_on_a_phone(browser, sheet):
    page, events = browser.new_page(viewport=PHONE), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: events.append(request.url))
    address = (sheet / "datasheet.html").as_uri()
    page.goto(address)

    assert not page.get_by_text(FOLDED).is_visible()
    page.click(".content-note summary")
    assert page.get_by_text(FOLDED).is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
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
    assert tokens_column(page)[:3] == ["7,654,321", "9", "1,000"]
    assert page.locator("button").count() == 0
