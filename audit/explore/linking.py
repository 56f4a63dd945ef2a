"""The datasheet as the explorer serves it: each count of documents is a link to them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ccaudit_audit.engine.finding import Search
from ccaudit_audit.explore.address import VARIANT, Address
from ccaudit_audit.explore.labels import reason_code
from ccaudit_audit.explore.session import Session
from ccaudit_audit.fields.personal import Personal
from ccaudit_audit.render import wording
from ccaudit_audit.render.answers import Answers
from ccaudit_audit.render.output import datasheet_context, write_page
from ccaudit_audit.render.tables import Column, Table
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.html import HtmlWriter
from ccaudit_core.errors import CcauditError
from ccaudit_core.filters.reasons import ANY

# The parameter of an address for each column that says which documents a row is about.
_PARAMETERS = {
    **{
        name: name
        for name in ("site", "domain", "year", "language", "dialect", "identity", "entry", "cluster")
    },
    **{"tld": "suffix", "benchmark": "contaminated-by"},
}
_REMOVED = ("removed", "excluded")
_JUDGED = ("judged", "documents")
PERSONAL = Personal().labels


def write_linked_datasheet(session: Session, answers: Answers, templates: Templates) -> None:
    results, writer = session.results, LinkingWriter(session)
    context = datasheet_context(results, answers)
    write_page(results, session.datasheet, "datasheet", templates, writer, writer.address_of, **context)


class LinkingWriter(HtmlWriter):
    has_menu = True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def address(self, table: Table, column: Column, row: int) -> str | None:
        if not table.source or column.order[row] == 0:
            return None
        search = self._session.results.searches(table.source, table.frame.iloc[row].to_dict()).get(
            str(column.key)
        )
        return self.address_of(search) if search else self._guessed(table, column, row)

    def _guessed(self, table: Table, column: Column, row: int) -> str | None:
        if not (column.numeric and column.order[row] and table.source):
            return None
        cells = {name: cell for name, cell in table.frame.iloc[row].items() if not wording.missing(cell)}
        for address, is_same_count in _addresses(self._session, table.source, str(column.key), cells):
            # A row can count something that no search lists, such as a day's captures. It gets no link.
            with suppress(CcauditError):
                found = self._session.search.rows(self._session.query(address)).sum()
                if found == column.order[row] or self._session.share < 1 or (found and not is_same_count):
                    return f"search?{address}"
        return None

    def address_of(self, search: Search) -> str | None:
        with suppress(CcauditError):  # It names a file of the user's, which a page may not have us read.
            self._session.query(address := Address.of_search(search))
            return f"search?{address}"
        return None


def _addresses(
    session: Session, table: str, column: str, cells: Mapping[str, Any]
) -> Iterator[tuple[Address, bool]]:
    """What a cell may count, and whether the search must find that very number of documents."""
    about = [(parameter, cells[name]) for name, parameter in _PARAMETERS.items() if name in cells]
    if "period" in cells:  # A month or a day is linked where it holds all of its year's documents.
        about.append(("year", str(cells["period"])[:4]))
    if table == "personal_data":
        named = [kind for kind, words in PERSONAL.items() if words.lower() == cells["kind"].lower()]
        about += [("personal", kind) for kind in named or PERSONAL]
    if table == "country_suffixes":  # A country's ending takes in those below it, as uk does co.uk.
        about.append(("domain", cells["suffix"]))
    if table == "contamination":
        if column == "leaked":  # It counts a benchmark's items.
            yield Address.of(about), False
    elif "cluster" in cells and "stage" not in cells:
        if column == "documents":  # It counts the copies of a page once, and may be of a sample.
            yield Address.of([*about, (VARIANT, ANY)]), False
    elif rule := _rule(session, cells):
        counts_removed = column in _REMOVED or (column == "documents" and _REMOVED[1] not in cells)
        if counts_removed or column in _JUDGED:
            yield Address.of([*about, ("reason" if counts_removed else "judged-by", rule)]), True
    elif column == "documents" and (about or table == "overview"):
        yield Address.of(about), True


def _rule(session: Session, cells: Mapping[str, Any]) -> str | None:
    """The code of the filter, stage or reason that a row is about."""
    if "stage" not in cells:
        return None
    stage, reason = cells["stage"], cells.get("reason", cells["stage"])
    if stage == ANY:
        return str(cells["filter"])
    return str(stage if reason == stage else reason_code(session, f"{stage}/{reason}"))
