"""Reads the results back from a finished datasheet's results.json and CSV tables."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from upath import UPath

from ccaudit_audit import engine
from ccaudit_audit.engine import Finding, Population, Search, Weight
from ccaudit_audit.engine.migrations import FORMAT_VERSION, up_to_date
from ccaudit_audit.engine.results import Section
from ccaudit_core.errors import InputError
from ccaudit_core.files.spreadsheets import as_written
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger.files import inside

RESULTS = "results.json"
_AGAIN = "Restore it, or write the datasheet again."


def load_results(path: PathLike, measures: Sequence[type[engine.Measure]]) -> engine.Results:
    """Each of `measures` gives its section its own figure and template."""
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
        stored, tables = up_to_date(stored, partial(_table, file.parent))
        kinds = {kind.name: kind for kind in measures}
        sections = stored["sections"].items()
        return engine.Results(
            stored["run"], {name: _section(name, entry, tables, kinds.get(name)) for name, entry in sections}
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} or one of its tables is damaged ({error!r}). {_AGAIN}") from None


def _section(
    name: str, entry: Mapping[str, Any], tables: Mapping[str, pd.DataFrame], kind: type[engine.Measure] | None
) -> Section:
    if not entry["measured"]:
        return Section(name, entry["view"], None, engine.NotMeasured(entry["reason"], entry["command"]))
    counted = engine.Findings({table: tables[table] for table in entry["tables"]}, entry["facts"])
    return replace(
        kind.section(counted) if kind else Section(name, entry["view"], counted),
        conclude=partial(_as_stored, list(map(_finding, entry["findings"]))),
        earlier_method=entry.get("earlier_method"),
    )


def _finding(entry: Mapping[str, Any]) -> Finding:
    search = None if entry["search"] is None else Search(tuple(map(tuple, entry["search"])))
    weight, population = Weight(**entry["weight"]), Population(**entry["population"])
    return Finding(entry["kind"], weight, population, entry["numbers"], search)


def _as_stored(findings: list[Finding], facts: engine.Facts, results: engine.Results) -> list[Finding]:
    """In place of a measure's `conclude`, which may need facts that an earlier release did not store."""
    return findings


def _table(folder: UPath, entry: Mapping[str, Any]) -> pd.DataFrame:
    """results.json holds a short table whole, and text exactly. Only a long one is read from its CSV file."""
    types = entry["columns"]
    if entry["complete"] and types:
        return pd.DataFrame(entry["rows"], dtype=object).reindex(columns=list(types)).astype(types)

    file = inside(folder, entry["csv"])
    if not file.is_file():
        raise InputError(f"{file} is missing. {_AGAIN}")
    with file.open("rb") as content:
        cells = pd.read_csv(content, dtype="str", keep_default_na=False, na_values="", skip_blank_lines=False)
    if len(cells) != entry["total_rows"]:
        raise InputError(f"{file} has {len(cells):,} rows, not {entry['total_rows']:,}. {_AGAIN}")
    return pd.DataFrame({name: _parsed(cells[name], types.get(name, "object")) for name in types or cells})


def _parsed(cells: pd.Series, kind: str) -> pd.Series:
    if pd.api.types.is_bool_dtype(kind):
        return cells.map({"true": True, "false": False}).astype("boolean" if cells.hasnans else kind)
    if pd.api.types.is_integer_dtype(kind):
        return cells.astype("Int64" if cells.hasnans else kind)
    return (cells if pd.api.types.is_numeric_dtype(kind) else as_written(cells)).astype(kind)
