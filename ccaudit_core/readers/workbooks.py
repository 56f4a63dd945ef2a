"""Excel workbooks. Sheets that hold the same columns are one table."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ccaudit_core.readers import limits
from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.headers import Row, column_names, find_header, width_of
from ccaudit_core.readers.records import DamagedFile, Fault, Numbered
from ccaudit_core.readers.tables import SAMPLE_ROWS, table_records

SHEET_NOT_READ = "sheet that is hidden or has other columns, skipped"
NOT_A_WORKBOOK = Fault("the file is not an Excel workbook that can be read", "Save it as .xlsx or CSV.")


def sheet_records(content: bytes, expected: Expected, name: str) -> Iterator[Numbered]:
    """Rows are numbered on through the sheets. With several, each record's `sheet` names its own."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > limits.MAX_USER_FILE_BYTES:
            limit = limits.megabytes(limits.MAX_USER_FILE_BYTES)
            raise DamagedFile(name, Fault(f"the workbook is over the limit of {limit}", "Save it as CSV."))
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets, rows_before = _chosen_sheets(workbook.worksheets, expected), 0
        for sheet in sheets:
            own = {"sheet": sheet.title} if len(sheets) > 1 else {}
            number = 0
            for number, record in table_records(_rows(sheet), expected, name, pad=True):
                yield rows_before + number, record if isinstance(record, Fault) else own | record
            rows_before += number
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError):
        raise DamagedFile(name, NOT_A_WORKBOOK) from None


def _chosen_sheets(sheets: list[Any], expected: Expected) -> list[Any]:
    """The sheet with the most expected columns, else the fullest, and those like it."""
    openings = {sheet: list(islice(_rows(sheet), SAMPLE_ROWS)) for sheet in sheets}
    headers = {sheet: find_header(rows, expected) for sheet, rows in openings.items()}
    columns = {sheet: column_names(header.cells) for sheet, header in headers.items() if header}
    if len(columns) < 2:
        return list(columns)
    best = max(columns, key=lambda sheet: (len(expected.among(columns[sheet])), len(openings[sheet])))
    # Of a corpus's usual names, only that of the text is needed.
    needed = expected.texts_among(columns[best]) if expected.is_guess else expected.among(columns[best])
    chosen = [
        sheet
        for sheet, names in columns.items()
        if sheet.sheet_state == best.sheet_state
        and (needed <= expected.among(names) if needed else set(names) == set(columns[best]))
    ]
    read = ", ".join(repr(sheet.title) for sheet in chosen)
    others = [repr(sheet.title) for sheet in columns if sheet not in chosen]
    unread = f"; not read, being hidden or of other columns: {', '.join(others)}" if others else ""
    expected.say(f"sheets read: {read}{unread}")
    for _ in others:
        expected.pass_over(SHEET_NOT_READ)
    return chosen


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state the size wrongly.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if width_of(cells):
            yield number, ["" if cell is None else cell for cell in cells]
