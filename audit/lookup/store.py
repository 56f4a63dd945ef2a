"""The look-up store: `lookups/` in the cache. Every later release must read what any earlier one wrote.

    wayback/SOURCE.jsonl        what one CDX endpoint said of each URL
    dns/SOURCE.jsonl            what one resolver said of each host
    samples/CORPUS/SOURCE.jsonl the documents drawn from one corpus for one endpoint, in the order drawn

SOURCE is the first 16 hexadecimal digits of the SHA-256 of the endpoint or the resolver's name, and CORPUS is
`population.PagePool.fingerprint`. Of several rows about one URL or host, the last holds.
"""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import takewhile
from typing import Literal

from upath import UPath

from ccaudit_core.files.journal import Journal, UnreadableJournal
from ccaudit_core.files.storage import cache_folder

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Capture:
    url: str
    outcome: Literal["archived", "never", "blocked", "failed"]
    """`failed` is no answer. It marks how far a run came, and the URL is asked about again."""
    first: date | None
    """The day of the first capture, for `archived`."""
    asked: date

    def __post_init__(self) -> None:
        if (self.outcome == "archived") != (self.first is not None):
            raise ValueError("Archived URLs, and only they, have a first capture.")


@dataclass(frozen=True)
class Resolution:
    host: str
    outcome: Literal["resolved", "no_such_host", "failed"]
    address: str | None
    asked: date


@dataclass(frozen=True)
class Drawn:
    """One sampled document."""

    url: str
    """As it is sent: without credentials or fragment."""
    host: str
    site_group: int
    captured: str | None
    published: str | None
    address: str | None


@dataclass(frozen=True)
class LookupSample:
    seed: int
    endpoint: str
    resolver: str
    documents: Sequence[Drawn]

    def reached_by_wayback(self, urls: Container[str]) -> list[Drawn]:
        """The documents up to the first that no run has come to. They are a random sample too.

        Later ones may have an answer because another corpus holds the same URL; those are no random sample.
        """
        return list(takewhile(lambda document: document.url in urls, self.documents))

    def reached_by_dns(self, hosts: Container[str]) -> list[Drawn]:
        return list(takewhile(lambda document: document.address or document.host in hosts, self.documents))


def today() -> date:
    return datetime.now(UTC).date()


def folder() -> UPath:
    return cache_folder() / "lookups"


def _file_name(source: str) -> str:
    return f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.jsonl"


def wayback_journal(endpoint: str) -> Journal[Capture]:
    return Journal(folder() / "wayback" / _file_name(endpoint), "ccaudit-wayback", FORMAT_VERSION, Capture)


def dns_journal(resolver: str) -> Journal[Resolution]:
    return Journal(folder() / "dns" / _file_name(resolver), "ccaudit-dns", FORMAT_VERSION, Resolution)


def captures(endpoint: str) -> dict[str, Capture]:
    return {row.url: row for row in wayback_journal(endpoint).rows()}


def resolutions(resolver: str) -> dict[str, Resolution]:
    return {row.host: row for row in dns_journal(resolver).rows()}


def _sample_journal(path: UPath) -> Journal[Drawn]:
    return Journal(path, "ccaudit-sample", FORMAT_VERSION, Drawn)


def save_sample(fingerprint: str, sample: LookupSample) -> None:
    header = {
        "seed": sample.seed,
        "endpoint": sample.endpoint,
        "resolver": sample.resolver,
        "saved": datetime.now(UTC).isoformat(timespec="microseconds"),
    }
    path = folder() / "samples" / fingerprint / _file_name(sample.endpoint)
    _sample_journal(path).write(header, sample.documents)


def samples(fingerprint: str) -> list[LookupSample]:
    """One corpus's samples, one for each endpoint, the latest run's first."""
    found = {}
    for path in (folder() / "samples" / fingerprint).glob("*.jsonl"):
        journal = _sample_journal(path)
        header = journal.header() or {}
        try:
            sample = LookupSample(header["seed"], header["endpoint"], header["resolver"], journal.rows())
            found[header["saved"], path.name] = sample
        except KeyError as field:
            raise UnreadableJournal(path, f"its first line lacks {field}. Move it away.") from None
    return [found[key] for key in sorted(found, reverse=True)]
