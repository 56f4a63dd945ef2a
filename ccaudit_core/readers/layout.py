"""Which fields of a corpus hold the text, the URL, the dates and the server's address.

The text's field is chosen once for each file. The others are looked up record by record, so a field
that is null or absent in the opening records is still found later.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ccaudit_core.errors import InputError
from ccaudit_core.readers.dates import day_comes_first
from ccaudit_core.readers.fields import (
    MAX_LISTED_FIELDS,
    METADATA_NAMES,
    MISSING,
    as_record,
    field_names,
    listing,
    paths_named,
    plain_name,
    touches,
    value_of,
)
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.text.documents import DERIVED_FIELDS

# The first group that a file has decides; two names from one group are ambiguous.
TEXT_NAMES = (
    ("text",),
    ("content", "contents", "raw_content", "page_content", "raw_text", "full_text", "body", "article"),
    ("document", "doc"),
)
# Each list is in order of preference.
URL_NAMES = ("url", "warc_url", "warc_target_uri", "target_uri", "uri", "page_url", "source_url", "link")
VAGUE_URL_NAMES = ("u", "id", "source")
"""These count only where they hold a web address with its scheme."""
# Dolma's `created` is later than the capture, and its `added` says nothing about it.
CAPTURE_NAMES = (
    *("warc_date", "date_download", "download_date", "captured", "capture_date", "crawl_date", "fetch_time"),
    *("timestamp", "ts", "date", "created"),
)
ADDRESS_NAMES = ("warc_ip_address", "ip_address", "server_ip", "ip")
PUBLISHED_NAMES = ("published", "date_published", "date_publish", "publish_date", "publication_date")
ID_NAMES = ("id", "doc_id", "document_id", "_id", "warc_record_id")
_ROLES = (URL_NAMES + VAGUE_URL_NAMES, CAPTURE_NAMES, ADDRESS_NAMES, PUBLISHED_NAMES, ID_NAMES)
HEADINGS = (*(name for group in TEXT_NAMES for name in group), "url", "timestamp")


class NoTextField(InputError):
    """No field, or more than one, could be the text."""

    def __init__(self, message: str, records: int) -> None:
        super().__init__(message)
        self.records = records


class Place(NamedTuple):
    holder: int
    """0 for the record itself, else which of its metadata records."""
    key: str
    path: str
    is_vague: bool


class Metadata(NamedTuple):
    """Raw values; None where the record has none."""

    url: Any
    captured: Any
    address: Any
    published: Any
    record_id: Any
    url_field: str | None


@dataclass(frozen=True)
class Layout:
    text_field: str = "text"
    url_field: str | None = None
    """Only where the user named it."""
    day_first: bool | None = None
    derived: tuple[str, ...] = DERIVED_FIELDS
    """The derived fields for which the file has no field of its own."""

    def stored(self, fields: Sequence[str]) -> list[str]:
        """Those of the fields that are taken from the records."""
        return [name for name in fields if plain_name(name) not in self.derived]

    def metadata(self, record: Record) -> Metadata:
        keys = tuple(record)
        holders, shape = [record], [("", keys)]
        for key in _holder_keys(keys, self.text_field):
            if nested := as_record(record[key]):
                holders.append(nested)
                shape.append((f"{key}.", tuple(nested)))
        urls, *others = _places(tuple(shape), self.text_field)
        url, url_field = self._url(record, holders, urls)
        captured, address, published, record_id = [_first(holders, each) if each else None for each in others]
        return Metadata(url, captured, address, published, record_id, url_field)

    def _url(self, record: Record, holders: list[Record], places: list[Place]) -> tuple[Any, str | None]:
        if self.url_field:
            value = value_of(record, self.url_field)
            return None if value is MISSING else value, self.url_field
        schemeless: tuple[Any, str | None] = (None, None)
        for holder, key, path, is_vague in places:
            if isinstance(value := holders[holder][key], str) and value:
                if value.startswith(("http://", "https://")) or (not is_vague and "://" in value[:12]):
                    return value, path
                if schemeless[0] is None and not is_vague:
                    schemeless = value, path
        return schemeless


def _first(holders: list[Record], places: list[Place]) -> Any:
    for holder, key, _, _ in places:
        value = holders[holder][key]
        if value is not None and value != "" and value == value:  # NaN is how pandas spells null.
            return value
    return None


def _holder_names(text_field: str) -> tuple[str, ...]:
    return (
        (*METADATA_NAMES, plain_name(text_field.partition(".")[0])) if "." in text_field else METADATA_NAMES
    )


@lru_cache(maxsize=256)
def _holder_keys(keys: tuple[str, ...], text_field: str) -> list[str]:
    return [key for key in keys if plain_name(key) in _holder_names(text_field) and key != text_field]


def _bare_name(key: str, text_field: str) -> str:
    """Flattened tables spell a nested field as one name, `metadata.url`."""
    holder, _, rest = plain_name(key).partition(".")
    return rest if rest and holder in _holder_names(text_field) else plain_name(key)


@lru_cache(maxsize=256)
def _places(shape: tuple[tuple[str, tuple[str, ...]], ...], text_field: str) -> list[list[Place]]:
    """For each role, where records of this shape may hold it, best first."""
    found: dict[str, list[Place]] = {}
    for holder, (prefix, keys) in enumerate(shape):
        for key in keys:
            if prefix + key != text_field:
                name = _bare_name(key, text_field)
                found.setdefault(name, []).append(Place(holder, key, prefix + key, name in VAGUE_URL_NAMES))
    return [[place for name in names for place in found.get(name, ())] for names in _ROLES]


def useful_columns(columns: Sequence[str], layout: Layout, fields: Sequence[str]) -> list[str]:
    """The columns worth reading from a wide table. Nested ones are named with dots."""
    named = [*filter(None, (layout.text_field, layout.url_field)), *layout.stored(fields)]
    known = {name for names in (*_ROLES, METADATA_NAMES) for name in names}
    return [
        column
        for column in columns
        if _bare_name(column, layout.text_field) in known or any(touches(name, column) for name in named)
    ]


def find_layout(sample: Sequence[Record], options: ReadOptions, source: str) -> Layout:
    """The layout of a file, from its opening records."""
    names = field_names(sample)
    if options.text_field is None:
        text_field = _text_field(sample, names, source)
    elif any(value_of(record, options.text_field) is not MISSING for record in sample):
        alike = [name for name in names if plain_name(name) == plain_name(options.text_field)]
        text_field = alike[0] if len(alike) == 1 else options.text_field
    else:
        raise NoTextField(
            f"{source}: no field is named {options.text_field}. "
            f"Give --text-field one of those found: {listing(sample)}.",
            len(sample),
        )
    undated = Layout(text_field, options.url_field)
    dates = (date for each in map(undated.metadata, sample) for date in (each.captured, each.published))
    derived = tuple(name for name in DERIVED_FIELDS if not paths_named(name, names))
    return Layout(text_field, options.url_field, day_comes_first(dates), derived)


def _text_field(sample: Sequence[Record], names: Sequence[str], source: str) -> str:
    choices = [
        [name for name in names if ("." in name) == nested and plain_name(name.split(".")[-1]) in group]
        for nested in (False, True)
        for group in TEXT_NAMES
    ]
    best = next(filter(None, choices), None) or _fields_of_prose(sample, names)
    if len({plain_name(name) for name in best}) != 1:
        raise NoTextField(
            f"{source}: cannot tell which field holds the text. "
            f"Name it with --text-field; the fields found are {listing(sample)}.",
            len(sample),
        )
    return best[0]


def _fields_of_prose(sample: Sequence[Record], names: Sequence[str]) -> list[str]:
    """With no usual name, the only field of running text will do."""
    if len(names) > MAX_LISTED_FIELDS or any(name.count(" ") > 2 or len(name) > 40 for name in names):
        return []  # The "headings" of a table with no header are its first document.
    known = {name for role in _ROLES for name in role}
    return [
        name
        for name in names
        if plain_name(name.split(".")[-1]) not in known
        and any(_is_prose(value_of(record, name)) for record in sample)
    ]


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and (" " in value.strip() or not value.isascii())
