"""When a page was first published, and whether the page says so or htmldate guessed."""

from datetime import datetime, time, timedelta

from htmldate import find_date
from lxml.html import HtmlElement

from ccaudit_collect.pages.verdict import DateSource, FetchedPage
from ccaudit_collect.study.page_settings import DateSettings


def publication_date(
    tree: HtmlElement, page: FetchedPage, settings: DateSettings
) -> tuple[str | None, DateSource | None]:
    """`stated` is what the quick search finds. The extensive one takes even a copyright year for a date."""
    captured = datetime.fromisoformat(page.captured).replace(tzinfo=None)
    searches: tuple[DateSource, ...] = ("stated", "guessed")
    for source in searches:
        found = find_date(
            tree,
            extensive_search=source == "guessed",
            original_date=True,
            url=page.url,
            min_date=datetime.combine(settings.earliest, time.min),
            max_date=captured + timedelta(hours=settings.hours_after_capture),
        )
        if found:
            return found, source
    return None, None
