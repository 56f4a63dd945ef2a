"""Reads the results back from a finished datasheet's results.json and CSV tables."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from upath import UPath

from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.results import Findings, NotMeasured, Results, Section
from ccaudit_audit.render.data_files import FORMAT_VERSION
from ccaudit_core.errors import InputError
from ccaudit_core.files.spreadsheets import as_written
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.filters.filter import Filter
from ccaudit_core.ledger.files import inside

RESULTS = "results.json"
_AGAIN = "Restore it, or write the datasheet again."
_TYPES = {"string": "str", "floating": "float64", "mixed-integer-float": "float64", "empty": "float64"}
_TYPES_WITH_GAPS = {"integer": ("int64", "Int64"), "boolean": ("bool", "boolean")}


def load_results(path: PathLike, measures: Sequence[type[Measure]]) -> Results:
    """Each of `measures` may bring its section up to date, and gives it its own figure and template."""
    given = locate(path)
    file = given if given.name == RESULTS else given / RESULTS
    if not file.is_file():
        raise InputError(f"{path}: there is no {RESULTS} here. Give a folder that ccaudit datasheet wrote.")
    try:
        stored = json.loads(file.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{file} has format version {stored['format_version']}; "
                f"this ccaudit reads up to {FORMAT_VERSION}. Upgrade ccaudit."
            )
        tables = {name: _table(file.parent, entry) for name, entry in stored["tables"].items()}
        sections = {name: _section(name, entry, tables) for name, entry in stored["sections"].items()}
        results = Results(_with_filters(stored["run"]), sections)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} or one of its tables is damaged ({error!r}). {_AGAIN}") from None
    for kind in measures:
        if (section := sections.get(kind.name)) and section.findings:
            sections[kind.name] = kind.section(kind.upgraded(section.findings, results))
    return results


def _with_filters(run: Mapping[str, Any]) -> Mapping[str, Any]:
    """The first release stored only which kind of filter it had audited."""
    if "filters" in run:
        return run
    kind = run["exclusion"]
    return {**run, "filters": [Filter(kind, "the filtering", (), hypothetical=kind == "what_if").described()]}


def _section(name: str, entry: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> Section:
    if not entry["measured"]:
        return Section(name, entry["view"], None, NotMeasured(entry["reason"], entry["command"]))
    return Section(
        name, entry["view"], Findings({table: tables[table] for table in entry["tables"]}, entry["facts"])
    )


def _table(folder: UPath, entry: Mapping[str, Any]) -> pd.DataFrame:
    """results.json holds a short table whole, and text exactly. Only a long one is read from its CSV file."""
    first_rows = pd.DataFrame(entry["rows"], dtype=object)
    types = entry.get("columns") or {name: _type_of(column) for name, column in first_rows.items()}
    if entry["complete"] and types:
        return first_rows.reindex(columns=list(types)).astype(types)

    file = inside(folder, entry["csv"])
    if not file.is_file():
        raise InputError(f"{file} is missing. {_AGAIN}")
    with file.open("rb") as content:
        cells = pd.read_csv(content, dtype="str", keep_default_na=False, na_values="", skip_blank_lines=False)
    if len(cells) != entry["total_rows"]:
        raise InputError(f"{file} has {len(cells):,} rows, not {entry['total_rows']:,}. {_AGAIN}")
    if not types:  # The first release stored no types, and an empty table shows none.
        return cells.astype(object)
    return pd.DataFrame({name: _parsed(cells[name], kind) for name, kind in types.items()})


def _type_of(values: pd.Series) -> str:
    """For results of the first release, where only the JSON values tell."""
    kind = pd.api.types.infer_dtype(values) if values.notna().any() else "empty"
    if kind in _TYPES_WITH_GAPS:
        return _TYPES_WITH_GAPS[kind][bool(values.isna().any())]
    return _TYPES.get(kind, "object")


def _parsed(cells: pd.Series, kind: str) -> pd.Series:
    if pd.api.types.is_bool_dtype(kind):
        return cells.map({"true": True, "false": False}).astype("boolean" if cells.hasnans else kind)
    if pd.api.types.is_integer_dtype(kind):
        return cells.astype("Int64" if cells.hasnans else kind)
    return (cells if pd.api.types.is_numeric_dtype(kind) else as_written(cells)).astype(kind)
