"""Counts the documents that a query wants, and lists some or all of them in context."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.included.personal_values import personal_values
from ccaudit_audit.search.own_reasons import REASONS_MET, reasons_met, require_met
from ccaudit_audit.search.query import Found, Query

CONTEXT_CHARACTERS = 120
MAX_MATCH_CHARACTERS = 500
_STRINGS = pa.list_(pa.string())
_SCHEMA = pa.schema(
    {"rank": pa.uint64()}
    | dict.fromkeys(("id", "url", "captured"), pa.string())
    | {"reasons": _STRINGS, "blocklist_entries": _STRINGS}
    | dict.fromkeys(("before", "match", "after", "text"), pa.large_string())
)
Span = tuple[int, int]


def first_mention(text: str, words: Sequence[str]) -> Span:
    """Where the first of the whole words stands; the text's start if none does."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    found = re.search(rf"(?<!\w)(?:{choices})(?!\w)", text, re.IGNORECASE) if words else None
    return found.span() if found else (0, 0)


@dataclass(frozen=True)
class Listing(Measure):
    name: ClassVar[str] = "search"
    query: Query
    limit: int | None
    """None lists all. Fewer are those of lowest rank, so they are a random sample of the rest."""
    seed: int
    full_text: bool
    is_judged: bool
    """False where a what-if's rules are not run, so that reasons are unknown."""

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"listed": Lowest(self.limit) if self.limit else Rows(), "found": Sum(), "met": REASONS_MET}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        found = self.query.find(batch)
        ranks = found.documents.ranks(self.seed)
        listed = np.isin(np.arange(len(ranks)), np.argsort(ranks)[: self.limit])
        rows = self._rows(batch, found.where(listed)) | {"rank": ranks[listed]} if listed.any() else None
        return {
            "listed": pa.table(rows, _SCHEMA) if rows else _SCHEMA.empty_table(),
            "found": pa.table({"documents": [len(ranks)]}),
            "met": reasons_met(batch, [*self.query.reasons, *self.query.judged_by]),
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        require_met([*self.query.reasons, *self.query.judged_by], merged.frame("met"), subject)
        table = merged.frame("listed").drop(columns=["rank"] if self.full_text else ["rank", "text"])
        for name in ("reasons", "blocklist_entries"):
            table[name] = [None if codes is None else list(codes) for codes in table[name]]
        return Findings({"documents": table}, {"total": int(merged.frame("found").iloc[0, 0])})

    def _rows(self, batch: Batch, found: Found) -> dict[str, object]:
        texts, unknown = found.documents.text, [None] * len(found.pages)
        entries = [batch.blocklist_entries[page] for page in found.pages] if batch.blocklist_entries else None
        spans = [
            (start, min(end, start + MAX_MATCH_CHARACTERS)) for start, end in self._spans(found, entries)
        ]
        places = list(zip(texts, spans, strict=True))
        return {
            "id": [f"{each:016x}" for each in batch.pages.ids[found.pages].tolist()],
            "url": found.documents.url,
            "captured": found.documents.captured,
            "reasons": batch.verdicts.reasons_of(found.pages) if self.is_judged else unknown,
            "blocklist_entries": entries or unknown,
            "before": [text[max(0, start - CONTEXT_CHARACTERS) : start] for text, (start, _) in places],
            "match": [text[start:end] for text, (start, end) in places],
            "after": [text[end : end + CONTEXT_CHARACTERS * (1 if end else 2)] for text, (_, end) in places],
            "text": texts if self.full_text else unknown,
        }

    def _spans(self, found: Found, entries: Sequence[Sequence[str]] | None) -> list[Span]:
        """What to show of each text: what the query looked for, or else what the blocklist found."""
        query, texts = self.query, found.documents.text
        if query.pattern is not None:
            return [span or (0, 0) for span in query.first_matches(texts)]
        if query.personal:
            values = [match for match in personal_values(found.documents) if match.pattern in query.personal]
            firsts = {match.document: (match.start, match.end) for match in reversed(values)}
            return [firsts[number] for number in range(len(texts))]
        words = query.words
        return [
            first_mention(text, words or (entries[row] if entries else ())) for row, text in enumerate(texts)
        ]
