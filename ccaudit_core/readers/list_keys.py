"""What a list can name, as keys. A document is on a list if it has a key of one of its entries."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from ccaudit_core.text.urls import registered_domain, site_of

ID, RECORD_ID, PAGE, PREFIX, HOST, DOMAIN = "id", "record_id", "page", "prefix", "host", "domain"
BY_URL = frozenset((PAGE, PREFIX, HOST, DOMAIN))
_URL = re.compile(
    r"(?P<scheme>(?i:https?:/+)|[A-Za-z][\w+.-]*://|//|)(?P<authority>[^/?#]*)"
    r"(?P<path>[^?#]*)(?P<query>[^#]*)(?P<fragment>.*)",
    re.DOTALL,
)

Key = tuple[str, str]
"""One of the kinds above, and a value."""


class Address(NamedTuple):
    site: str
    """Without `www.`, which makes no other site."""
    path: str = ""
    query: str = ""
    has_scheme: bool = False
    has_fragment: bool = False

    @classmethod
    def of(cls, url: str) -> "Address | None":
        url = url.strip(" \t\r\n<>\"'")
        if not ((site := site_of(url)) and (parts := _URL.fullmatch(url))):
            return None
        # www.gov.uk is a site of its own, and does not stand for all of gov.uk.
        if site.startswith("www.") and site != registered_domain(site):
            site = site.removeprefix("www.")
        return cls(site, parts["path"], parts["query"], bool(parts["scheme"]), bool(parts["fragment"]))

    @property
    def segments(self) -> list[str]:
        """In lower case, since ad blockers and web filters match paths in any."""
        return [each for each in unquote(self.path).lower().split("/") if each]

    @property
    def page(self) -> Key:
        """Without all in which two spellings of one page differ."""
        return PAGE, unquote(self.site + self.path.rstrip("/") + self.query)

    @property
    def all_under(self) -> Key:
        segments = self.segments
        return (PREFIX, "/".join([self.site, *segments])) if segments else (DOMAIN, self.site)


def document_keys(
    record_id: str | None, url: str | None, ids: Iterable[int], kinds: Collection[str]
) -> Iterator[Key]:
    """Those of these `kinds`, the most specific first."""
    if ID in kinds:
        yield from ((ID, f"{each:016x}") for each in ids)
    if record_id:
        yield RECORD_ID, record_id.strip()
        if "." in record_id:  # A line such as report.pdf is read as a domain, and may be an id.
            yield DOMAIN, record_id.strip()
    if not (url and not BY_URL.isdisjoint(kinds) and (address := Address.of(url))):
        return
    labels = address.site.split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels))]
    if PAGE in kinds:
        yield address.page
    if PREFIX in kinds:
        paths = list(accumulate(f"/{each}" for each in address.segments))
        yield from ((PREFIX, domain + path) for domain in domains[:-1] for path in reversed(paths))
    if HOST in kinds:
        yield HOST, address.site
    yield from ((DOMAIN, domain) for domain in domains)
