"""Finds a field of a record as a user would name it: in any letter case, with dots for nested ones."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from ccaudit_core.errors import InputError, first_few
from ccaudit_core.readers import spans
from ccaudit_core.readers.json_records import parse_object
from ccaudit_core.readers.records import Joined, Record

MAX_LISTED_DEPTH = 3
MAX_LISTED_FIELDS = 40
MISSING = object()
WHOLE_RECORD = "*"
"""Asked for as a field, this gives each record with all its fields."""
UNIT = "@unit"
"""Asked for as a field, this names the file, or the piece of one, that `--read` draws as a whole."""
PLACE = "@place"
"""Asked for as a field, this gives what names each record's file and line in a message."""
DAY_FIRST = "@day_first "
"""Before a field's name: whether its file puts the day before the month, where the file shows that."""
# Other nested records describe something else: `author.url` is not the page's URL.
METADATA_NAMES = ("metadata", "meta", "warc_headers")
_GAPS = re.compile(r"[\s_-]+")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """`Page URL`, `page-url` and `page_url` are one name."""
    return _GAPS.sub("_", name.strip().casefold())


def as_record(value: object) -> Record | None:
    """A nested record, also one stored as a string of JSON, as RedPajama's `meta` is."""
    if isinstance(value, bytes) and value.startswith(b"{"):
        value = parse_object(value)
    elif isinstance(value, str) and value.startswith("{"):
        value = parse_object(value.encode(errors="replace"))
    return value if isinstance(value, dict) else None


def value_of(record: Record, name: str) -> Any:
    """The field's value, or `MISSING`. A path through a list gives a list."""
    if name in record:
        return record[name]
    wanted = plain_name(name)
    for key, value in record.items():
        plain = plain_name(str(key))
        if plain == wanted:
            return value
        if wanted.startswith(plain + "."):
            rest = wanted[len(plain) + 1 :]
            if isinstance(value, list):
                found = [value_of(each, rest) for each in value if isinstance(each, dict)]
                if found := [each for each in found if each is not MISSING]:
                    return found
            elif (nested := as_record(value)) and (inner := value_of(nested, rest)) is not MISSING:
                return inner
    return MISSING


def field_value(record: Record, name: str, characters: int = 0) -> Any:
    """As `value_of`, but None where there is none, and a nested field needs no path where its name is unique.

    Spans become one number. `characters` is the length of the text that they mark.
    """
    if name == WHOLE_RECORD:
        return record.own if isinstance(record, Joined) else record
    if (value := value_of(record, name)) is MISSING and (path := only_path(name, field_names([record]))):
        name, value = path, value_of(record, path)
    kind = "mean"
    if value is MISSING and name.rpartition(".")[2].lower() in spans.SUMMARIES:
        scores, _, kind = name.lower().rpartition(".")
        name = only_path(scores, field_names([record])) or scores
        if not spans.are_spans(value := value_of(record, name)):
            return None
    if isinstance(value, list) and (value or is_score(name)) and spans.are_spans(value):
        return spans.summary(value, kind, characters)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value is MISSING or is_blank(value) else value


def is_score(path: str) -> bool:
    return plain_name(path).partition(".")[0] in spans.SCORE_HOLDERS


def only_path(name: str, paths: Iterable[str]) -> str | None:
    """The field that a name means: the one at that very path, or else the only one that ends in it."""
    found = paths_named(name, paths)
    found = [path for path in found if plain_name(path) == plain_name(name)][:1] or found
    if len(found) > 1:
        raise InputError(f"More than one field is named {name}. Give one of {', '.join(found)}.")
    return found[0] if found else None


def is_blank(value: object) -> bool:
    """A table spells null as an empty cell, and pandas as NaN."""
    return value is None or (isinstance(value, str | float) and (value == "" or value != value))


def paths_named(name: str, paths: Iterable[str]) -> list[str]:
    """The dotted paths that end in this name."""
    ending = "." + plain_name(name)
    return [path for path in paths if ("." + plain_name(path)).endswith(ending)]


def touches(name: str, path: str) -> bool:
    """Whether the field `name` may be the one at `path`, lie inside it, or hold it."""
    name, path = f".{plain_name(name)}.", f".{plain_name(path)}."
    is_summary = any(path.endswith(name.removesuffix(f"{kind}.")) for kind in spans.SUMMARIES)
    return name == f".{WHOLE_RECORD}." or name in path or name.startswith(path) or is_summary


def field_names(records: Iterable[Record], depth: int = MAX_LISTED_DEPTH) -> list[str]:
    """Every field, nested ones with dots, in the order first met."""
    names: dict[str, None] = {}
    for record in records:
        for key, value in record.items():
            is_holder = plain_name(str(key)) in (*METADATA_NAMES, *spans.SCORE_HOLDERS)
            nested = as_record(value) if is_holder else value
            if depth > 1 and isinstance(nested, dict) and nested:
                names.update((f"{key}.{inner}", None) for inner in field_names([nested], depth - 1))
            else:
                names[str(key)] = None
    return list(names)


def listed(fields: Iterable[str]) -> str:
    """For a message."""
    return first_few([name[:60] for name in fields], MAX_LISTED_FIELDS) or "none"


def field_values(records: Sequence[Record], name: str, source: str) -> list[Any]:
    """One value for each record, None where it has none. `source` names the file in a refusal."""
    if not records:
        raise InputError(f"{source}: the file holds no records. Check that it was saved whole.")
    values = [value_of(record, name) for record in records]
    if all(value is MISSING for value in values):
        found = listed(field_names(records))
        raise InputError(f"{source}: no field is named {name}. Name one of those found: {found}.")
    return [None if value is MISSING else value for value in values]
