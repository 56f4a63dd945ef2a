"""Whether something from the corpus may be published. `may_publish` decides; the rest counts for it.

A passage, a word, a value, a reason or a file's name is nobody's own if enough independent sources hold it.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import xxhash

from ccaudit_audit.engine.partials import Sum
from ccaudit_core.text.arrays import Ints, compiled
from ccaudit_core.text.copies import copy_keys
from ccaudit_core.text.documents import Documents, per_batch
from ccaudit_core.text.urls import owner_of, site_of

MIN_SOURCES = 5
MIN_TEXTS = 20
"""Where nothing says who wrote them, as many texts stand for enough sources."""

FILE_WORDS = "file_words"
"""A fact of the overview that `render.privacy` takes out: the publishable words of the files' names."""
LETTERS = re.compile(r"[^\W\d_]+")
LANGUAGE_AND_SCRIPT = (
    "[a-z]{2,3}[_-](?:Arab|Armn|Beng|Cyrl|Deva|Ethi|Geor|Grek|Gujr|Guru|Hang|Hani|Hans|Hant|Hebr|Jpan|Khmr|Knda"
    "|Kore|Laoo|Latn|Mlym|Mymr|Orya|Sinh|Taml|Telu|Thai|Tibt)"
)
# A language's code, as `swh_Latn`, or a crawl of Common Crawl. Codes such as `pt-BR` pass as short words.
_PUBLIC_CODE = re.compile(rf"{LANGUAGE_AND_SCRIPT}|CC-(MAIN|NEWS)-\d{{4}}-\d\d")
_ON_A_PERSON_OR_PAGE = re.compile(
    r"author|by_?line|creator|writer|poster|sender|recipient|speaker|owner|user|account|handle|person|patient"
    r"|customer|member|mail|phone|address|birth|title|path|file|url|(first|last|full|real|screen|nick|sur)_?name"
    r"|(^|\.)(name|from|to|by|lat|lon|lng|latitude|longitude)$",
    re.IGNORECASE,
)
MIN_SHARE_IN_KINDS = 0.8
MIN_TEXTS_OF_ONE_SOURCE = 100
"""For a kind that few sources hold, where the field's other values have many."""


class Holders(NamedTuple):
    """Of the documents that hold something, how many different ones there are. None is ever overstated."""

    sources: Any = 0
    """Owners of registered domains, or values of `--source-field`."""
    unsourced: Any = 0
    """Among the documents with neither: threads, books and the like, or else texts."""
    texts: Any = 0
    """The copies of a page are one text."""

    @classmethod
    def of_bits(cls, row: Mapping[Any, Any]) -> "Holders":
        return cls(*((int(row[name]) % 2**64).bit_count() for name in BITS))


def may_publish(held: Holders, spelling: str = "", is_kind: bool = False) -> Any:
    """The counts may also be arrays or DuckDB expressions, and then so is the answer.

    `spelling` lets pass a name that is public already. `is_kind` is for what names a kind of document, as
    `wikipedia` does in a mixed corpus: one source may hold it all.
    """
    if spelling and _is_ordinary(spelling):
        return True
    by_sources = (held.sources >= MIN_SOURCES) & (held.texts >= MIN_SOURCES)
    return by_sources | (held.texts >= MIN_TEXTS) & (is_kind or held.unsourced >= MIN_TEXTS)


def has_few_sources(corpus: Holders) -> bool:
    """Then its reasons, scores and files' names are taken for kinds, since none could have enough."""
    return bool(corpus.sources < MIN_SOURCES)


def publishable_values(
    field: str, values: Mapping[str, Holders], documents: Mapping[str, int], total: int, missing: int
) -> list[str]:
    """Of a field's values, with the documents that hold each. `total` have a value, and `missing` none.

    The values are kinds if a few large ones divide the corpus, and the field is not about people or pages.
    Otherwise only known sources count, since one writer can have many texts.
    """
    is_personal = bool(_ON_A_PERSON_OR_PAGE.search(field))
    large = [value for value, held in values.items() if may_publish(held, is_kind=True)]
    total += missing * (len(large) == 1)
    are_kinds = not is_personal and sum(documents[value] for value in large) >= MIN_SHARE_IN_KINDS * total
    sourced = {value: held._replace(unsourced=0) for value, held in values.items()}
    fewest = MIN_TEXTS_OF_ONE_SOURCE if any(map(may_publish, sourced.values())) else 0
    return [
        value
        for value, held in (values if are_kinds else sourced).items()
        if may_publish(held, "" if is_personal else value, are_kinds and held.texts >= fewest)
    ]


def _is_ordinary(spelling: str) -> bool:
    """A number of three digits could be a page's own, and so could any that stands alone."""
    if _PUBLIC_CODE.fullmatch(spelling):
        return True
    words = LETTERS.findall(spelling.lower())
    is_known = (word in _ordinary_words() or (len(word) <= 2 and word.isascii()) for word in words)
    return bool(words) and all(is_known) and not re.search(r"\d{3}", spelling)


@cache
def _ordinary_words() -> frozenset[str]:
    listed = Path(__file__).with_name("ordinary_words.txt").read_text("utf-8")
    return frozenset(re.sub("#.*", "", listed).split())


# Counting exactly, from a row for each document.

KEYS = tuple(f"{name}_key" for name in Holders._fields)
COUNT_HOLDERS = ", ".join(f"count(DISTINCT nullif({name}_key, 0)) AS {name}" for name in Holders._fields)
"""SQL that counts the columns of `holder_keys`."""


@per_batch
def holder_keys(documents: Documents) -> dict[str, Ints]:
    """For each part of `Holders`, the number as which each document counts there; 0 where it does not."""
    texts = (np.array(copy_keys(documents), np.uint64) % (2**31 - 1) + 1).astype(np.int64)
    pairs = zip(documents.sites, documents.source, strict=True)
    keys = [_source_keys(site, source, documents.source_is_named) for site, source in pairs]
    sources, others = np.array(keys, np.int64).reshape(-1, 2).T
    unsourced = np.where(sources > 0, 0, np.where(others > 0, others, texts))
    return dict(zip(KEYS, (sources, unsourced, texts), strict=True))


@lru_cache(maxsize=100_000)
def _source_keys(site: str | None, source: str | None, is_named: bool) -> tuple[int, int]:
    """A thread or book that we found by ourselves is no source, since one person can write in many."""
    if source and not (site := site_of(source)):
        return (_key(source), 0) if is_named else (0, _key(source))
    return _key(owner_of(site)) if site else 0, 0


def _key(name: str) -> int:
    return xxhash.xxh3_64_intdigest(name.encode()) % (2**31 - 1) + 1


# Counting in little room: each holder sets one of 64 bits. Two that set the same count as one.

BITS = tuple(f"{name}_bits" for name in Holders._fields)


def holder_bits(documents: Documents) -> Ints:
    """A row for each document, and a column for each of `BITS`."""
    keys = np.column_stack(list(holder_keys(documents).values()))
    return np.where(keys > 0, 1 << keys % 64, 0)


def gathered_bits(bits: Ints, rows: Ints, items: Ints, count: int) -> Ints:
    """The bits of each of `count` items, where the document `rows[i]` holds `items[i]`."""
    _gather(bits, rows, items, gathered := np.zeros((count, bits.shape[1]), np.int64))
    return gathered


@compiled
def _gather(bits: Ints, rows: Ints, items: Ints, gathered: Ints) -> None:
    for place in range(len(rows)):
        for column in range(bits.shape[1]):
            gathered[items[place], column] |= bits[rows[place], column]


def bit_columns(bits: Ints, prefix: str = "") -> dict[str, Ints]:
    return {prefix + name: column for name, column in zip(BITS, bits.T, strict=True)}


class Held(Sum):
    """A `Sum` in which the columns of `bit_columns` are joined and not added."""

    def merging(self, column: str) -> str:
        return f'bit_or("{column}")' if column.endswith(BITS) else super().merging(column)


def publishable_sql(*prefixes: str) -> str:
    """`may_publish` as a condition on the columns of `bit_columns`, for those of these prefixes together."""
    counts = (f"bit_count({' | '.join(prefix + name for prefix in prefixes or [''])})" for name in BITS)
    return str(may_publish(Holders(*map(duckdb.SQLExpression, counts))))
