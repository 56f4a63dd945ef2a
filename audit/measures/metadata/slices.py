"""Which slice each value of a field falls into: its own, a band of numbers, or "other".

The queries read a table with a row for each page and value, as `rows_by` makes.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine import Groups, Merged, Search, Subject, table_of
from ccaudit_audit.engine.disclosure import COUNT_HOLDERS, Holders, holder_keys, publishable_values
from ccaudit_audit.sources.ledger import GROUP
from ccaudit_audit.stats.bands import number_text, percentiles_in, round_cuts
from ccaudit_core.fields import Field, Kind, OwnField
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.masking import mask

OTHER, MISSING, NONE = "other", "(missing)", "(none)"
MAX_VALUES = 200
MAX_NUMBERS = {True: 100, False: 20}  # Different whole numbers, or other numbers, that need no bands.
MAX_DECIMALS = 4  # A number with more, as 1.3333333333333333, makes no readable name.
FEWEST_CUTS = 6
DOCUMENTS_PER_NUMBER = 3  # With fewer on average, numbers fall into bands.
_BEFORE_A_LICENCE = re.compile(
    r"^https?://(www\.)?(?=(creativecommons|opendatacommons|opensource|gnu|apache|spdx)\.org/)"
)
_PAGE_ADDRESS = re.compile(r"(://|www\.)[^/]*/.|^/.")
_BAND = re.compile(r"under -?\d\S*|-?\d\S* (or more|to (under )?-?\d\S*)")
_LONGEST_VALUE = 200
_TOO_LONG = "\x01"
_NUMBER = "try_cast(value AS DOUBLE)"


def by_fields(subject: Subject) -> dict[str, Field]:
    """Those of `--by`, by their names as typed."""
    names = map(str.strip, subject.settings.by)
    fields = {name: subject.corpus.require_field(name, "--by") for name in names}
    for name, field in fields.items():
        if subject.manifest and isinstance(field, OwnField) and plain_name(name) in (GROUP, "year"):
            fields[name] = replace(field, is_public=True)
    return fields


def is_among(field: Field, others: Sequence[Field]) -> bool:
    """However the path to it is spelt."""
    name, *names = (plain_name(each.name).rpartition(".")[2] for each in (field, *others))
    return name in names


def page_rows(pages: Documents, **columns: Any) -> pa.Table:
    """With what `slicing_of` needs, beside the column `documents`: 1 for a page that is in the corpus."""
    holders = {name: keys.astype(np.int32) for name, keys in holder_keys(pages).items()}
    # Tells copies apart, so that a page with several rare values counts once under "other".
    return table_of(**columns, **holders, serial=secrets.randbits(62) + np.arange(len(pages)))


def rows_by(field: Field, pages: Documents, **columns: Any) -> pa.Table:
    """`page_rows`, once for each of a page's values."""
    return groups_of(field, field(pages)).label(page_rows(pages, **columns), "value")


def groups_of(field: Field, values: Sequence[Any]) -> Groups:
    """Each page's values as text. A page with none has one null, or `NONE` if its value is an empty list."""
    if field.kind is Kind.SEVERAL:
        texts = [[None] if each is None else each or [NONE] for each in values]
    elif field.labels:
        return Groups.of(pa.array(values, pa.string()))
    else:
        lists = ((value or [NONE]) if isinstance(value, list | tuple) else [value] for value in values)
        texts = [list(dict.fromkeys(filter(None, map(_text, each)))) or [None] for each in lists]
    return Groups.of(pa.array(texts, pa.list_(pa.string())))


def _text(value: Any) -> str | None:
    if value is None or value != value:  # The second is NaN.
        return None
    if isinstance(value, float):
        return number_text(value)
    text = json.dumps(value, default=str) if isinstance(value, bool | dict | list) else str(value).strip()
    if len(text) > _LONGEST_VALUE:
        return _TOO_LONG + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    # Published results cut a web address to its site, which would make all licences look alike.
    return _BEFORE_A_LICENCE.sub("", text)


@dataclass(frozen=True)
class Slicing:
    kind: str
    """`values`, `numbers` or `bands`."""
    distinct: int
    labels: Sequence[str]
    """In the order of the table, without `OTHER` and `MISSING`."""
    sql: str
    """Gives the label of a row that has a value."""
    overlaps: bool = False
    """Whether any page is in several slices."""
    rows: str = ""
    """A query: the table's rows, with each page once under each label."""


def slicing_of(merged: Merged, table: str, name: str, field: Field) -> Slicing:
    rows, missing, empty, distinct, numbers, is_whole, overlaps = merged.row(
        f"SELECT count(value), count(*) - count(value), count(*) FILTER (value = '{NONE}'), "
        f"count(DISTINCT value), "
        f"count(*) FILTER (isfinite({_NUMBER})), coalesce(bool_and({_NUMBER} = floor({_NUMBER})), false), "
        f"count(*) > count(DISTINCT serial) FROM {table}"
    )
    every = _numbers(merged, table, numbers, distinct, is_whole) if 0 < numbers == rows - empty else None
    label = f"if(value = '{NONE}', value, {every.sql})" if every else "value"
    common = merged.query(
        f"""WITH labelled AS (SELECT {label} AS label, * FROM {table} WHERE value NOT NULL), common AS (
            SELECT label, count(*) FILTER (documents = 1) AS included, count(*) AS pages FROM labelled
            GROUP BY label ORDER BY included DESC, pages DESC, label LIMIT {10 * MAX_VALUES}
        )
        SELECT label, pages, {COUNT_HOLDERS} FROM labelled JOIN common USING (label)
        GROUP BY label, included, pages ORDER BY included DESC, pages DESC, label"""
    ).itertuples(index=False)
    holders, pages = {}, {}
    for value, count, *held in common:
        holders[value], pages[value] = Holders(*held), count
    named = list(holders) if field.is_public else publishable_values(name, holders, pages, rows, missing)
    if every:
        labels = [each for each in (*every.labels, NONE) if each in named]
    else:
        labels = list(filter(_is_a_name, named))[:MAX_VALUES]
    merged.connection.register(f"{table}_named", pd.DataFrame({"name": pd.array(labels, "string")}))
    sql = f"CASE WHEN {label} IN (SELECT name FROM {table}_named) THEN {label} ELSE '{OTHER}' END"
    value = f"if(value IS NULL, '{MISSING}', {sql})"
    labelled = f"(SELECT {'DISTINCT' * overlaps} * REPLACE ({value} AS value) FROM {table})"
    return Slicing(every.kind if every else "values", distinct, labels, sql, overlaps, labelled)


def sums_of(columns: Iterable[str]) -> str:
    return ", ".join(f"sum({name}::BIGINT)::BIGINT AS {name}" for name in columns)


def sums_by(merged: Merged, table: str, field: Field, columns: Iterable[str]) -> pd.DataFrame:
    """For each slice, the one with the most documents first and the pooled ones last."""
    return merged.query(
        f"SELECT value, {sums_of(columns)} FROM {slicing_of(merged, table, field.name, field).rows} "
        f"GROUP BY value ORDER BY value IN ('{OTHER}', '{MISSING}'), documents DESC, value"
    )


def _numbers(merged: Merged, table: str, rows: int, distinct: int, is_whole: bool) -> Slicing:
    """Every number or band, whether or not it may be published."""
    if distinct == 1 or distinct <= min(MAX_NUMBERS[is_whole], rows / DOCUMENTS_PER_NUMBER):
        found = merged.query(
            f"SELECT DISTINCT value FROM {table} WHERE value != '{NONE}' ORDER BY {_NUMBER}, 1"
        )
        values = found["value"].tolist()
        if distinct == 1 or all(len(value.partition(".")[2]) <= MAX_DECIMALS for value in values):
            return Slicing("numbers", distinct, values, "value")
    cuts = round_cuts(percentiles_in(merged, _NUMBER, table), FEWEST_CUTS, is_whole)
    labels = _band_labels(cuts, is_whole)
    cases = (
        f"WHEN {_NUMBER} < '{cut!r}'::DOUBLE THEN '{label}'" for cut, label in zip(cuts, labels, strict=False)
    )
    return Slicing("bands", distinct, labels, f"CASE {' '.join(cases)} ELSE '{labels[-1]}' END")


def _band_labels(cuts: Sequence[float], is_whole: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not is_whole:
            return f"{number_text(low)} to under {number_text(high)}"
        return number_text(low) if high - low == 1 else f"{number_text(low)} to {number_text(high - 1)}"

    inner = [between(low, high) for low, high in pairwise(cuts)]
    return [f"under {number_text(cuts[0])}", *inner, f"{number_text(cuts[-1])} or more"]


def conditions(field: str, label: str, is_band: bool = False) -> list[str]:
    """Those that a slice's documents meet. None where no condition names its values."""
    if _BAND.fullmatch(label):
        limits = re.findall(r"(to under |under |to |)(-?\d\S*)", label) if is_band else []
        signs = {"": ">=", "to ": "<=", "under ": "<", "to under ": "<"}
        return [f"{field} {signs[words]} {number}" for words, number in limits]
    return [f"{field} = {label}"] if label != OTHER and re.fullmatch(r"[\w .-]+", label) else []


def search_for(field: str, label: str, is_band: bool = False) -> Search | None:
    return Search.of(where=where) if (where := conditions(field, label, is_band)) else None


def _is_a_name(value: str) -> bool:
    """Masking would leave nothing of an address by which to tell its slice from another."""
    is_whole = not value.startswith(_TOO_LONG) and mask(value) == value and not _PAGE_ADDRESS.search(value)
    return is_whole and value not in (OTHER, MISSING)
