"""Knows a corpus by its pages, so that its look-ups are found wherever its files lie."""

import hashlib
import shlex
from dataclasses import dataclass
from itertools import compress
from typing import Self

import pyarrow as pa
import xxhash

from ccaudit_audit.engine import Batch, Merged, Subject, table_of


def lookup_command(subject: Subject) -> str:
    """Each variant has a sample of its own."""
    settings, fields = subject.settings, subject.settings.reading
    options = {
        "--variant": settings.variant,
        "--group": settings.group,
        "--text-field": fields.text_field,
        "--url-field": fields.url_field,
    }
    given = [word for option, value in options.items() if value for word in (option, value)]
    return shlex.join(["ccaudit", "lookup", "--corpus", "CORPUS", *given])


def has_host(site: str | None) -> bool:
    """Some corpora fill the URL field with an id or a file name, which nobody can be asked about."""
    return site is not None and ("." in site or ":" in site)


def count_population(batch: Batch) -> pa.Table:
    """A partial result for `Sum()`. The hash is part of the store's format, and must never change."""
    documents = batch.included
    # A ledger's own column also holds the guessed dates, which `Documents` leave out.
    dates = compress(batch.ledger["published"], batch.chosen) if batch.ledger else documents.published
    pages = zip(documents.sites, documents.url, documents.captured, dates, documents.address, strict=True)
    hashes = [
        xxhash.xxh3_64_intdigest(f"{url}\n{captured or ''}\n{published or ''}\n{address or ''}".encode())
        for site, url, captured, published, address in pages
        if has_host(site)
    ]
    low_bits, high_bits = sum(each & 0xFFFFFF for each in hashes), sum(each >> 40 for each in hashes)
    return table_of(documents=len(documents), with_url=len(hashes), low_bits=low_bits, high_bits=high_bits)


@dataclass(frozen=True)
class PagePool:
    documents: int
    with_url: int
    """The documents from which a sample is drawn."""
    fingerprint: str

    @classmethod
    def of(cls, merged: Merged) -> Self:
        """From a partial result named `population`."""
        documents, with_url, low_bits, high_bits = map(int, merged.frame("population").iloc[0])
        digest = hashlib.sha256(f"{with_url} {low_bits} {high_bits}".encode())
        return cls(documents, with_url, digest.hexdigest()[:16])
