"""The datasheet as the explorer serves it: each count of documents is a link to them."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ccaudit_audit.engine import ANSWER, Finding, Search
from ccaudit_audit.explore.address import Address
from ccaudit_audit.explore.session import Session
from ccaudit_audit.measures.excluded.hand_check import HandCheck
from ccaudit_audit.render.answers import Answers
from ccaudit_audit.render.output import datasheet_context, write_page
from ccaudit_audit.render.privacy import publishable
from ccaudit_audit.render.tables import Column, Table
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.html import HtmlWriter
from ccaudit_audit.review.labels import read_reviews
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.storage import locate, sha256_of


class LinkedDatasheet:
    def __init__(self, session: Session, answers: Answers, templates: Templates) -> None:
        self.session, self.templates, self._answers = session, templates, answers
        self._writing = threading.Lock()
        self._labels: list[str] | None = None
        """The checksums of the sheets, as they were when the page was written."""
        self.page()

    def page(self) -> Path:
        """Written again whenever a label has changed."""
        session, results = self.session, self.session.results
        with self._writing:
            paths = []
            with suppress(InputError):  # The review page says what is wrong with the sheet.
                paths = list(session.subject.settings.labels) or [str(session.sheet.find())]
            paths = [each for each in paths if HandCheck.name in results.sections and locate(each).exists()]
            labels = [sha256_of(locate(each)) for each in paths]
            if labels != self._labels:
                is_measured = self._labels is None and session.subject.settings.labels
                if not is_measured and any(each.coders for each in read_reviews(paths)):
                    hand_check = {HandCheck.name: session.sheet.hand_check(paths)}
                    labelled = publishable(replace(results, sections={**results.sections, **hand_check}))
                    results = replace(results, sections=labelled.sections)
                writer, context = LinkingWriter(session), datasheet_context(results, self._answers)
                write_page(results, session.datasheet, "datasheet", self.templates, writer, **context)
                self._labels = labels
        return session.datasheet / "datasheet.html"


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
        return self._searching(search) if search else None

    def address_of(self, finding: Finding) -> str | None:
        is_from_the_review = finding.section == HandCheck.name and not self._session.subject.settings.labels
        if is_from_the_review and finding.weight == ANSWER:
            return "review?number=1"
        return self._searching(finding.search) if finding.search else None

    def _searching(self, search: Search) -> str | None:
        with suppress(CcauditError):  # As where it names a file of the user's.
            self._session.query(address := Address.of_search(search))
            return f"search?{address}"
        return None
