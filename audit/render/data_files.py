"""The results for machines: CSV tables and results.json."""

import json
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import wording
from ccaudit_core.files.spreadsheets import inert

FORMAT_VERSION = 1
MAX_JSON_ROWS = 1000
ROWS_AT_ONCE = 200_000


def csv_blocks(table: pd.DataFrame) -> Iterator[bytes]:
    """Every row, a block at a time. Text that would run as a formula gets a leading apostrophe."""
    headings = list(inert(pd.Series(table.columns)))
    for start in range(0, max(len(table), 1), ROWS_AT_ONCE):
        block = table.iloc[start : start + ROWS_AT_ONCE]
        cells = pd.DataFrame({number: _cells(block[name]) for number, name in enumerate(block.columns)})
        # Twelve digits hide the last bits of a float, which differ between machines.
        text = cells.to_csv(
            index=False, header=headings if start == 0 else False, lineterminator="\n", float_format="%.12g"
        )
        yield text.encode()


def _cells(column: pd.Series) -> pd.Series:
    column = column.reset_index(drop=True)
    match pd.api.types.infer_dtype(column):
        case "boolean":
            return column.map({True: "true", False: "false"})
        case "integer":
            return column.astype("Int64") if column.dtype == object else column
        case "floating" | "mixed-integer-float" | "decimal":
            return column.astype("Float64").astype(float).replace([np.inf, -np.inf], np.nan) + 0.0
        case "string" if column.dtype != object:
            return inert(column)
    texts = column.astype(object).map(lambda value: "" if wording.missing(value) else wording.text(value))
    numbers = column.astype(object).map(lambda value: isinstance(value, Real)).astype(bool)
    return inert(texts).mask(numbers, texts)


def results_json(results: Results) -> bytes:
    sections: dict[str, Any] = {}
    for name, section in results.sections.items():
        sections[name] = {"view": section.view, "measured": section.findings is not None}
        if section.findings:
            sections[name] |= {"facts": section.findings.facts, "tables": list(section.findings.tables)}
        elif lack := section.not_measured:
            sections[name] |= {"reason": lack.reason, "command": lack.command}
    tables = {
        name: {
            "csv": f"tables/{name}.csv",
            "columns": {str(column): str(kind) for column, kind in table.dtypes.items()},
            "total_rows": len(table),
            "complete": len(table) <= MAX_JSON_ROWS,
            "rows": _records(table.head(MAX_JSON_ROWS)),
        }
        for name, table in results.tables.items()
    }
    return json_bytes(
        {"format_version": FORMAT_VERSION, "run": results.run, "sections": sections, "tables": tables}
    )


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = {name: column.tolist() for name, column in table.items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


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
