"""Picks one crawl a year for a new study, and keeps the evidence."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from ccaudit_collect.crawl.failures import NoSuchFile
from ccaudit_collect.crawl.index import index_file
from ccaudit_collect.crawl.listing import warc_listing, wet_listing
from ccaudit_collect.crawl.source import Reader
from ccaudit_collect.study.model import Crawl
from ccaudit_core.errors import InputError

COLLINFO = "https://index.commoncrawl.org/collinfo.json"
ANCHOR_MONTH, ANCHOR_DAY = 4, 15
_SECONDS_PER_DAY = 86_400


class Choice(NamedTuple):
    crawl: Crawl | None
    passed_over: list[str]
    """Each nearer crawl, with the file that it lacks."""


def parse_collinfo(content: bytes, name: str) -> list[Crawl]:
    """The crawls that have dates, each with its midpoint's distance from the anchor day of its year."""
    try:
        entries = json.loads(content)
    except (ValueError, RecursionError):
        entries = None
    crawls = []
    for entry in entries if isinstance(entries, list) else ():
        with suppress(KeyError, TypeError, ValueError):
            start, end = (datetime.fromisoformat(entry[key]).replace(tzinfo=None) for key in ("from", "to"))
            anchor = datetime(Crawl(id=entry["id"]).year, ANCHOR_MONTH, ANCHOR_DAY)
            days = abs((start + (end - start) / 2 - anchor).total_seconds()) / _SECONDS_PER_DAY
            dates = {"from": start.isoformat(), "to": end.isoformat(), "days_from_anchor": days}
            crawls.append(Crawl.model_validate({"id": entry["id"], **dates}))
    if not crawls:
        raise InputError(f"{name} lists no crawl with `id`, `from` and `to`. Get a new copy of {COLLINFO}.")
    return crawls


def settled_years(crawls: Sequence[Crawl]) -> list[int]:
    """Those for which no crawl that is still to come could be nearer the anchor."""
    latest = max(crawl.end or "" for crawl in crawls)
    return sorted(
        {each.year for each in crawls if f"{each.year}-{ANCHOR_MONTH:02}-{ANCHOR_DAY:02}" <= latest}
    )


def choose_crawl(crawls: Iterable[Crawl], year: int, lacking: Callable[[str], str | None]) -> Choice:
    """The nearest to the anchor that lacks none of its files."""
    passed_over: list[str] = []
    of_year = (crawl for crawl in crawls if crawl.year == year)
    for crawl in sorted(of_year, key=lambda crawl: (crawl.days_from_anchor, crawl.id)):
        if not (missing := lacking(crawl.id)):
            return Choice(crawl, passed_over)
        passed_over.append(f"{crawl.id} has no {missing}")
    return Choice(None, passed_over)


def lacking_file(reader: Reader, crawl: str) -> str | None:
    """Only a plain "no such file" counts. Any other failure is raised."""
    for path in (wet_listing(crawl), warc_listing(crawl), index_file(crawl)):
        try:
            reader.part(path, 0, 1, bytes)
        except NoSuchFile:
            return path.rpartition("/")[2]
    return None
