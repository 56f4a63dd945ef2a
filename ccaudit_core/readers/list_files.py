"""The entries of a list's file, which has one a line or is a table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import pandas as pd

from ccaudit_core.errors import InputError
from ccaudit_core.files.spreadsheets import as_written
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.fields import field_names, is_blank, listed, plain_name
from ccaudit_core.readers.formats import Format, format_by_name
from ccaudit_core.readers.list_keys import DOMAIN, HOST, RECORD_ID, Key
from ccaudit_core.readers.list_notation import (
    NO_ADDRESS,
    OUR_ID,
    Entry,
    address_entry,
    address_in,
    holds_address,
    id_keys,
    is_comment,
    line_entries,
    without_comment,
)
from ccaudit_core.readers.user_files import entry_in, read_list_text, read_records

ID_COLUMNS = ("id", "record_id")
URL_COLUMNS = ("page_url", "url", "urls")
DOMAIN_COLUMNS = ("domain", "domains", "website", "websites", "sites", "hosts", "hostname")
HOST_COLUMNS = ("site", "host")
COLUMNS = (*ID_COLUMNS, *URL_COLUMNS, *DOMAIN_COLUMNS, *HOST_COLUMNS)
HEADER_LINES = 30
_LINE = re.compile("^.*$", re.MULTILINE)
# Nearly every line of the longest lists. `line_entries` would make the same of it, far more slowly.
_PLAIN_DOMAIN = re.compile(r"(?!www\.)(?=.{,253}$)(?:[a-z0-9_-]+\.)+[a-z]{2,}")
_PAGE_ADDRESS = re.compile(r"^[ \t\"<]*https?://[^/\s]+/\S*[^/\s*\">,;][\">,;]*(?:\s|$)", re.MULTILINE | re.I)
_ID_OR_ADDRESS = (
    "its id and its address name different documents. If the ids are the table's own, rename that column; "
    "to go by the ids, remove the addresses"
)
_PAGE_OR_SITE = (
    "this could mean one page or its whole site, and the corpus has other pages of that site. "
    "Keep either a column of URLs, named url, or one of bare domains"
)


def file_entries(file: ResourceFile, unique_record_ids: bool) -> Iterator[Entry]:
    """`unique_record_ids` holds for a corpus folder of ours. Elsewhere, two files may number alike."""
    file.read_bytes()  # Refuses a file that has changed since the run began.
    kind = format_by_name(file.name)
    if kind in (None, Format.TEXT, Format.TABLE):
        if not (text := read_list_text(file.path, file.encoding)).strip():
            raise InputError(
                f"{file.name}: the file is empty. If a search wrote it, that search failed: run it again. "
                "For a list of nothing, write a line that starts with #."
            )
        number, headings = _header(text)
        if not headings:
            return _line_entries(text, file.name, is_table=kind is Format.TABLE)
        if len(headings) == 1:  # A URL may then hold a comma.
            lines = (entry_in(found[0]) for found in islice(_LINE.finditer(text), number, None))
            return _table_entries([{headings[0]: each} for each in lines], file.name, unique_record_ids)
    records = read_records(file.path, COLUMNS, file.encoding)
    rows = [{plain_name(str(name)): cell for name, cell in row.items()} for row in records]
    if rows and not any(name in row for row in rows for name in COLUMNS):
        raise _no_column(file.name, listed(field_names(rows)))
    return _table_entries(rows, file.name, unique_record_ids)


def _header(text: str) -> tuple[int, list[str]]:
    """Its line and its cells, if there is one. It can stand under a title, but never under an address."""
    header: tuple[int, list[str]] = 0, []
    for number, found in enumerate(islice(_LINE.finditer(text), HEADER_LINES), 1):
        if is_comment(line := found[0].strip().rstrip(",;\t ")):
            continue
        cells = [plain_name(cell.strip(' "')) for cell in re.split(r"[,;\t|]", line)]
        if any(" " not in cell and address_in(cell) for cell in re.split(r'[,;\t"]', line)):
            break
        if any(cell in COLUMNS for cell in cells) and len(cells) >= len(header[1]):
            header = number, cells
    return header


def _line_entries(text: str, name: str, is_table: bool) -> Iterator[Entry]:
    among_pages = "://" in text and bool(_PAGE_ADDRESS.search(text))
    cancelled = set(re.findall(r"(?m)^(.*)[$,]badfilter$", text)) if "badfilter" in text else ()
    for number, found in enumerate(_LINE.finditer(text), 1):
        if _PLAIN_DOMAIN.fullmatch(line := found[0]):
            yield Entry(line, ((DOMAIN, line),))
        elif (line := entry_in(line)) and not is_comment(line):
            for entry in line_entries(line, f"{name}, line {number}", among_pages, cancelled):
                if is_table and entry.passed_over == NO_ADDRESS and re.search(r"\S[,;\t].*\w", found[0]):
                    raise _no_column(name, line[:200])
                yield entry


def _table_entries(
    records: Iterable[Mapping[str, object]], name: str, unique_record_ids: bool
) -> Iterator[Entry]:
    filled = (
        {column: str(cell).strip() for column, cell in row.items() if not is_blank(cell)} for row in records
    )
    rows = [row for row in filled if any(row.values()) and not _is_remark(row)]
    cells = [(row, column) for row in rows for column in COLUMNS if row.get(column)]
    unguarded = as_written(pd.Series([row[column] for row, column in cells], dtype="str"))
    for (row, column), cell in zip(cells, unguarded, strict=True):
        row[column] = cell
    ids_may_number_rows = any(row.get("id") and _address_columns(row) for row in rows)
    for row in rows:
        yield _row_entry(row, name, unique_record_ids, ids_may_number_rows)


def _is_remark(row: Mapping[str, str]) -> bool:
    return len(row) == 1 and any(cell.startswith(("# ", "```")) for cell in row.values())


def _address_columns(row: Mapping[str, str]) -> list[str]:
    """Those that the row fills, the one that names the fewest documents first."""
    return [column for column in (*URL_COLUMNS, *DOMAIN_COLUMNS, *HOST_COLUMNS) if row.get(column)]


def _row_entry(
    row: Mapping[str, str], name: str, unique_record_ids: bool, ids_may_number_rows: bool
) -> Entry:
    """A row goes by our id, or else by its address, or else by the record's own id."""
    typed_id, columns = row.get("id", ""), _address_columns(row)
    if OUR_ID.fullmatch(typed_id):
        also = [(RECORD_ID, row["record_id"])] if unique_record_ids and row.get("record_id") else []
        pages = (address_in(row[column]) for column in columns if column in URL_COLUMNS)
        rivals = tuple(address.page for address in pages if address)
        doubt = "no document has this id, but one has its URL. Search again, or remove one of the two columns"
        return Entry(typed_id, (*id_keys(typed_id, name), *also), rivals, doubt)
    own_id = row.get("record_id") or typed_id
    ids = id_keys(own_id, name) if own_id else ()
    if columns:
        entry, *wider = (_cell_entry(row[column], column, name) for column in columns)
        sites = tuple(key for each in wider for key in each.keys)
        return entry.or_else(sites, _PAGE_OR_SITE).or_else(ids, _ID_OR_ADDRESS)
    if not row.get("record_id"):
        if unread := next((column for column in row if column != "id" and holds_address(row[column])), None):
            raise InputError(
                f"{name}: the column {unread} holds an address, as {row[unread][:200]!r}, and is not read. "
                "Name it url or domain; or, to go by the records' own ids, name their column record_id."
            )
        if ids and ids_may_number_rows:
            doubt = (
                "this row has no address, and its id may be the table's own. Fill it in, or remove the row"
            )
            return Entry(own_id, (), ids, doubt, "an id but no address")
    return Entry(own_id, ids) if ids else Entry(", ".join(row.values()), (), passed_over=NO_ADDRESS)


def _cell_entry(cell: str, column: str, name: str) -> Entry:
    cell = without_comment(cell)
    if not (address := address_in(cell)) or holds_address(cell.partition(" ")[2]):
        if holds_address(cell):
            raise InputError(f"{name}: {cell[:200]!r} holds more than an address. Give one in each row.")
        return Entry(cell, (), passed_over=NO_ADDRESS)
    if column == "page_url" and not cell.endswith("/*"):
        return Entry(cell, (address.page,))
    entry = address_entry(cell, address, among_pages=column in URL_COLUMNS)
    if column in URL_COLUMNS:
        return entry
    site: Key = HOST if column in HOST_COLUMNS else DOMAIN, address.site
    if entry.keys == ((DOMAIN, address.site),):
        return Entry(cell, entry.keys if cell.startswith((".", "*.")) else (site,))
    return entry._replace(rivals=(site,), doubt=_PAGE_OR_SITE) if address.has_scheme else entry


def _no_column(name: str, found: str) -> InputError:
    return InputError(
        f"{name}: no column is named id, record_id, url, domain, site or host; the file has {found}. "
        "Name one so, or give one entry a line."
    )
