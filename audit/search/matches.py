"""The result of a search, as text, CSV or JSON. In each, corpus text stays text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ccaudit_audit.engine import records
from ccaudit_audit.render import wording
from ccaudit_audit.render.data_files import csv_blocks
from ccaudit_core.filters.reasons import describe
from ccaudit_core.runtime.notebook import notebook_html

LINE_CONTEXT = 40


@dataclass(frozen=True)
class Matches:
    documents: pd.DataFrame
    """A row for each listed document or occurrence. `reasons` is None where the rules were not run."""
    total: int
    """The documents that match, listed or not."""
    occurrences: int | None = None
    """For a concordance, the places where they match."""

    @property
    def is_cut(self) -> bool:
        return len(self.documents) < (self.total if self.occurrences is None else self.occurrences)

    def __str__(self) -> str:
        found = f"{wording.plural(self.total, 'document')} found"
        if self.occurrences is not None:
            found = f"{wording.plural(self.occurrences, 'occurrence')} in {found}"
        return f"{found}; a random {len(self.documents):,} listed." if self.is_cut else f"{found}."

    def _repr_html_(self) -> str:
        return notebook_html(str(self), {"documents": self.documents})

    def as_text(self) -> Iterator[str]:
        return self._paragraphs() if self.occurrences is None else self._lines()

    def _lines(self) -> Iterator[str]:
        """With the matches under one another."""
        for row in self.documents.itertuples():
            before, after = wording.text(row.before)[-LINE_CONTEXT:], wording.text(row.after)[:LINE_CONTEXT]
            yield f"{row.id}  {before:>{LINE_CONTEXT}}[[{wording.text(row.match)}]]{after}\n"

    def _paragraphs(self) -> Iterator[str]:
        for row in self.documents.itertuples():
            source = [cell for cell in (row.id, row.url, row.captured) if isinstance(cell, str)]
            lines = ["  ".join(source)]
            place = {"Record": row.record_id, "File": row.file, "Number": row.number}
            if known := [f"{name}: {cell}" for name, cell in place.items() if not wording.missing(cell)]:
                lines.append("  " + "  ".join(known))
            if items := getattr(row, "benchmark_items", None):
                lines.append("  Benchmark items: " + "; ".join(items))
            if row.reasons:
                lines.append("  Reasons: " + "; ".join(map(describe, row.reasons)))
            if row.blocklist_entries:
                lines.append("  Blocklist entries: " + ", ".join(row.blocklist_entries))
            match = f"[[{row.match}]]" if row.match else ""
            lines.append(f"  {row.before}{match}{row.after}")
            lines += ["  | " + line for line in getattr(row, "text", "").splitlines()]
            yield "\n".join(map(wording.text, lines)) + "\n\n"

    def as_csv(self) -> Iterator[str]:
        return (block.decode() for block in csv_blocks(self.documents))

    def as_json(self) -> Iterator[str]:
        """An array, in ASCII, so that no character can steer a terminal."""
        yield json.dumps(records(self.documents), indent=1).replace("\x7f", "\\u007f") + "\n"
