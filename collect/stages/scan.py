"""Reads a whole WET file, counts it, and keeps only the records that hold a term or are in the background."""

import hashlib
import time
from collections.abc import Iterable, Iterator

import pyarrow as pa
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from ccaudit_collect.plan.job import Row, schema_of
from ccaudit_collect.stages.whitespace_tokens import count_tokens
from ccaudit_collect.study.model import Study
from ccaudit_core.readers.dates import timestamp
from ccaudit_core.readers.warc import read_warc
from ccaudit_core.text.user_patterns import prefilter_for

MAX_BYTES_PER_CHARACTER = 4
SCAN_COUNTS = ("docs_scanned", "docs_minlen", "tokens_scanned", "tokens_minlen")
SCAN_SCHEMA = schema_of(
    "record url captured refers_to text tokens:int64 background:bool",
    hits=pa.list_(pa.struct(schema_of("term start:int64 end:int64"))),
)


def scan(chunks: Iterable[bytes], path: str, study: Study, totals: Row) -> Iterator[Row]:
    """Rows of `SCAN_SCHEMA`. `totals` gets the file's counts, size and checksum at its end."""
    prefilter = prefilter_for(term.pattern for term in study.terms)
    min_chars, one_in, seed = study.scan.min_chars, study.scan.background_one_in, study.seed
    docs = docs_minlen = all_tokens = tokens_minlen = 0
    for record in read_warc(_measured(chunks, totals), path):
        if record.type != "conversion":
            continue
        body, hits = record.body, []
        tokens = count_tokens(body)
        docs, all_tokens = docs + 1, all_tokens + tokens
        if len(body) >= MAX_BYTES_PER_CHARACTER * min_chars or len(_decoded(body)) >= min_chars:
            docs_minlen, tokens_minlen = docs_minlen + 1, tokens_minlen + tokens
            if possible := prefilter.possible(body):
                hits = _first_hits(_decoded(body), study, possible)
        background = xxh3_64_intdigest(record.head, seed) % one_in == 0
        if hits or background:
            yield {
                "record": xxh3_64_hexdigest(f"{path} {docs} ".encode() + record.head),
                "url": record.url or "",
                "captured": timestamp(record.date),
                "refers_to": record.header("WARC-Refers-To"),
                "text": _decoded(body),
                "tokens": tokens,
                "background": background,
                "hits": hits,
            }
    totals.update(zip(SCAN_COUNTS, (docs, docs_minlen, all_tokens, tokens_minlen), strict=True))


def _decoded(body: bytes) -> str:
    return body.decode(errors="replace")


def _first_hits(text: str, study: Study, numbers: Iterable[int]) -> list[Row]:
    """A hit is a record and a term, placed at the first occurrence that counts."""
    firsts = {study.terms[number].name: next(study.terms[number].spans(text), None) for number in numbers}
    return [{"term": name, "start": span[0], "end": span[1]} for name, span in sorted(firsts.items()) if span]


def _measured(chunks: Iterable[bytes], totals: Row) -> Iterator[bytes]:
    digest, size, started = hashlib.sha256(), 0, time.monotonic()
    for chunk in chunks:
        digest.update(chunk)
        size += len(chunk)
        yield chunk
    totals.update(bytes=size, sha256=digest.hexdigest(), seconds=time.monotonic() - started)
