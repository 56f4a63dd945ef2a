"""The datasheet as the explorer serves it: each count of documents is a link to them."""

from contextlib import suppress

from ccaudit_audit.engine import Search
from ccaudit_audit.explore.address import Address
from ccaudit_audit.explore.session import Session
from ccaudit_audit.render.answers import Answers
from ccaudit_audit.render.output import datasheet_context, write_page
from ccaudit_audit.render.tables import Column, Table
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.html import HtmlWriter
from ccaudit_core.errors import CcauditError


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
        searches = self._session.results.searches(table.source, table.frame.iloc[row].to_dict())
        search = searches.get(str(column.key))
        return self.address_of(search) if search else None

    def address_of(self, search: Search) -> str | None:
        with suppress(CcauditError):  # As where it names a file of the user's.
            self._session.query(address := Address.of_search(search))
            return f"search?{address}"
        return None
