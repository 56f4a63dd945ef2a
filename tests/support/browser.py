"""Chromium, and an automated check of accessibility."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

PHONE, DESKTOP = {"width": 390, "height": 760}, {"width": 1280, "height": 800}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def watched_page(browser, viewport):
    """A page, and the list of every error, dialog and request on it."""
    page, events = browser.new_page(viewport=viewport), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: events.append(request.url))
    return page, events


def accessibility_faults(page):
    """By axe-core's rules. Its preloading of styles is off, as our pages forbid any request by a script."""
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [(fault["id"], node["html"][:120]) for fault in found for node in fault["nodes"][:3]]


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
