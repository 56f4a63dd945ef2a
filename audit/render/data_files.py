"""The results for machines: CSV tables and results.json."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ccaudit_audit.engine import Finding, Results
from ccaudit_audit.engine.long_tables import release_rows
from ccaudit_audit.engine.migrations import FORMAT_VERSION
from ccaudit_audit.render import wording
from ccaudit_core.files.spreadsheets import inert_texts

MAX_JSON_ROWS = 1000
ROWS_AT_ONCE = 50_000


def csv_blocks(table: pd.DataFrame) -> Iterator[bytes]:
    """Every row, a block at a time. Text that would run as a formula gets a leading apostrophe."""
    yield _lines([inert_texts(list(map(str, table.columns)))])
    for start in range(0, len(table), ROWS_AT_ONCE):
        block = table.iloc[start : start + ROWS_AT_ONCE]
        yield _lines(zip(*(_cells(column) for _, column in block.items()), strict=True))
        release_rows()


def _lines(rows: Iterable[Sequence[object]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _cells(column: pd.Series) -> Sequence[object]:
    values, missing = column.tolist(), wording.missing
    match pd.api.types.infer_dtype(column):
        case "boolean":
            return ["" if missing(value) else "true" if value else "false" for value in values]
        case "integer":
            return ["" if missing(value) else value for value in values] if column.hasnans else values
        case "floating" | "mixed-integer-float" | "decimal":
            # Twelve digits hide the last bits of a float, which differ between machines.
            return ["" if missing(value) else f"{float(value):z.12g}" for value in values]
        case "string" if column.dtype != object:
            return inert_texts([value if isinstance(value, str) else "" for value in values])
    texts = ["" if missing(value) else wording.text(value) for value in values]
    both = zip(values, texts, inert_texts(texts), strict=True)
    return [text if isinstance(value, Real) else safe for value, text, safe in both]


def results_json(results: Results) -> bytes:
    sections: dict[str, Any] = {}
    for name, section in results.sections.items():
        sections[name] = {"view": section.view, "measured": section.findings is not None}
        if section.findings:
            sections[name] |= {"facts": section.findings.facts, "tables": list(section.findings.tables)}
            sections[name]["findings"] = [_stored(each) for each in results.findings if each.section == name]
        elif lack := section.not_measured:
            sections[name] |= {"reason": lack.reason, "command": lack.command}
    tables = {
        name: {
            "csv": f"tables/{name}.csv",
            "columns": {str(column): str(kind) for column, kind in table.dtypes.items()},
            "total_rows": len(table),
            "complete": len(table) <= MAX_JSON_ROWS,
            "rows": table.head(MAX_JSON_ROWS).to_dict("records"),
        }
        for name, table in results.tables.items()
    }
    return json_bytes(
        {"format_version": FORMAT_VERSION, "run": results.run, "sections": sections, "tables": tables}
    )


def _stored(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "weight": asdict(finding.weight),
        "population": finding.population._asdict(),
        "numbers": finding.numbers,
        "search": finding.search and finding.search.options,
    }


def json_bytes(content: Any) -> bytes:
    return json.dumps(_plain(content), indent=1, allow_nan=False).encode() + b"\n"


def _plain(value: Any) -> Any:
    if type(value) in (str, int, bool):
        return value
    if wording.missing(value):
        return None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(f"{value:.12g}")
    if isinstance(value, np.generic):
        return _plain(value.item())
    return value if isinstance(value, str | int) else str(value)
