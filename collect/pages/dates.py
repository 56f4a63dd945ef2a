"""When a page was first published, and whether the page says so or htmldate guessed."""

import re
from collections.abc import Iterator
from copy import deepcopy
from datetime import datetime, time, timedelta
from functools import partial
from itertools import chain, islice

from htmldate import extractors, find_date
from lxml.etree import XPath, strip_elements
from lxml.html import Element, HtmlElement

from ccaudit_collect.pages.verdict import DateSource, FetchedPage
from ccaudit_collect.study.page_settings import DateSettings

_PUBLICATION = r"publish|publication|pub[-_]?date|created|posted|(?:entry|post|article)[-_]{0,2}date"
_META_NAME = re.compile(rf"{_PUBLICATION}|issued|citation_date|(?:^|[.:])date$", re.IGNORECASE)
_MARKUP = re.compile(rf"{_PUBLICATION}|date-header", re.IGNORECASE)
_WORDING = re.compile(r"\s*(?:first |originally )?(?:published|posted)\b", re.IGNORECASE)
_EDIT = re.compile(r"modif|updat|revis|review|edited", re.IGNORECASE)
_JSON_LD = XPath("//script[@type='application/ld+json']/text()")
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]*)"', re.IGNORECASE)
_DATE_TAGS = ("time", "abbr", "span", "div", "p", "h2", "li", "small", "a")
_MAX_STATEMENTS = 20
_MAX_STATEMENT_CHARS = 120

# htmldate's last resort for a guess hands each likely line to dateparser, which tries 200 languages.
# That costs several times all other work on a page. The version of htmldate is bounded for this line's sake.
extractors.has_date_cue = lambda *_: False


def publication_date(
    tree: HtmlElement, page: FetchedPage, settings: DateSettings
) -> tuple[str | None, DateSource | None]:
    """A date is `stated` if the page's address, markup or wording gives it as the day of publication.

    Any other that htmldate finds is `guessed`: it may be a last edit, an event or a copyright year.
    """
    captured = datetime.fromisoformat(page.captured).replace(tzinfo=None)
    search = partial(
        find_date,
        original_date=True,
        url=page.url,
        min_date=datetime.combine(settings.earliest, time.min),
        max_date=captured + timedelta(hours=settings.hours_after_capture),
    )
    # Given the whole page, even the quick search falls back on any date that it sees. So it gets one
    # statement at a time, after an empty one that leaves it only the address.
    for statement in chain([""], islice(_statements(tree), _MAX_STATEMENTS)):
        if found := search(_page_saying(statement), extensive_search=False):
            return found, "stated"
    shown = deepcopy(tree)
    strip_elements(shown, "script", "style", with_tail=False)  # Most of the bytes, and no date of the page.
    found = search(shown, extensive_search=True)
    return (found, "guessed") if found else (None, None)


def _page_saying(statement: str) -> HtmlElement:
    page, words = Element("html"), "".join(filter(str.isprintable, " ".join(statement.split())))
    page.append(Element("meta", name="date", content=words))
    return page


def _statements(tree: HtmlElement) -> Iterator[str]:
    """What the page says of its publication, the most explicit first."""
    for meta in tree.iter("meta"):
        name = meta.get("name") or meta.get("property") or meta.get("itemprop") or ""
        if _META_NAME.search(name) and not _EDIT.search(name) and _has_digit(meta.get("content", "")):
            yield meta.get("content")
    for script in _JSON_LD(tree):
        yield from _JSON_DATE.findall(script)
    for element in tree.iter(*_DATE_TAGS):
        marks = " ".join([element.get("class", ""), element.get("itemprop", ""), *element.keys()])
        if _MARKUP.search(marks) or _WORDING.match(element.text or ""):
            # "Posted on 3 May, updated on 9 June" states only what comes before the edit.
            shown, *edit = _EDIT.split(element.text_content().strip(), maxsplit=1)
            stated = shown if edit else element.get("datetime") or element.get("content") or shown
            if len(stated) <= _MAX_STATEMENT_CHARS and _has_digit(stated):
                yield stated


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
