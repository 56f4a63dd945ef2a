"""Reads a user's list of domains, and says which sites it covers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.user_files import read_entries, read_records
from ccaudit_core.text.urls import bare_url, registered_domain, site_of, suffix_of

HEADINGS = ("domain", "domains", "site", "sites", "host", "hosts", "hostname", "website", "url")
_COMMENT = re.compile(r"(^|\s)#.*|^!.*|^sep=.?$")
# What hosts files, ad blockers and wildcards put around a domain.
_NOTATION = re.compile(r"^(?:(?:0\.0\.0\.0|127\.0\.0\.1) |\|\||\*?\.)|\^$|/\*$")


@lru_cache(maxsize=16)
def listed_domains(file: ResourceFile) -> frozenset[str]:
    """From one domain a line, or from the column of a table that has one of `HEADINGS`."""
    file.read_bytes()  # Refuses a file that has changed since the run began.
    domains = frozenset(_domain(entry, file.name) for entry in _entries(file))
    if not domains:
        raise InputError(f"{file.name}: the list holds no domain. Write one on each line, as example.org.")
    return domains


def _entries(file: ResourceFile) -> Iterator[str]:
    if not re.search(r"\.(xlsx|parquet|jsonl?)(\.\w+)?$", file.name, re.IGNORECASE):
        lines = [
            entry for line in read_entries(file.path, file.encoding) if (entry := _COMMENT.sub("", line))
        ]
        rows = [
            re.split(r'[",; ]+', line.lower())
            for line in takewhile(lambda line: not site_of(line), lines[:10])
        ]
        # A title may stand above the header, and may itself hold such a word as "sites".
        header = max(
            (number for number, cells in enumerate(rows) if set(cells) & set(HEADINGS)), default=None
        )
        if header is None or len(rows[header]) == 1:
            yield from lines if header is None else lines[header + 1 :]
            return
    for record in read_records(file.path, HEADINGS, file.encoding):
        values = {name.strip().lower(): value for name, value in record.items()}
        if not (heading := next((name for name in HEADINGS if name in values), None)):
            raise InputError(f"{file.name}: no column is named domain. Give the column of domains that name.")
        if entry := str(values[heading] or "").strip():
            yield entry


def _domain(entry: str, file_name: str) -> str:
    bare = _NOTATION.sub("", entry)
    is_suffix = entry.startswith((".", "*.")) and suffix_of(bare.lower()) == bare.lower()
    if not (site := bare.lower() if is_suffix else site_of(bare)):
        raise InputError(f"{file_name}: {entry!r} is not a domain. Write one on each line, as example.org.")
    if bare_url(bare).partition("//")[2].strip("/").count("/") or re.match(r"[^/:]+/[^/]", bare):
        raise InputError(
            f"{file_name}: {entry!r} names only a part of a site. Write {site} to count all of that site."
        )
    # An address copied from a browser stands for its domain, but www.gov.uk does not stand for all of gov.uk.
    return site.removeprefix("www.") if site != registered_domain(site) else site


def entry_covering(site: str | None, domains: frozenset[str]) -> str | None:
    """The most specific entry that is this site, or a domain above it."""
    while site:
        if site in domains:
            return site
        site = site.partition(".")[2]
    return None
