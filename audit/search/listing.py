"""Counts the documents that a query wants, and lists some or all of them in context."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import xxhash

from ccaudit_audit import engine
from ccaudit_audit.search.criteria import Hits
from ccaudit_audit.search.passages import InContext, first_mention, in_context
from ccaudit_audit.search.query import Query
from ccaudit_core.errors import InputError
from ccaudit_core.filters.rule_codes import known_codes
from ccaudit_core.readers.conditions import Condition, record_fields_of
from ccaudit_core.text.arrays import Hashes
from ccaudit_core.text.terms import Span

ORIGIN = ("url", "captured", "published", "record_id", "file", "number")
_LISTS = ("reasons", "blocklist_entries", "items")
_SCHEMA = pa.schema(
    {"rank": pa.uint64()}
    | dict.fromkeys(("id", "url", "captured"), pa.string())
    | dict.fromkeys(_LISTS[:2], pa.list_(pa.string()))
    | dict.fromkeys(("before", "match", "after"), pa.large_string())
    | dict.fromkeys(("record_id", "file"), pa.string())
    | {"number": pa.int64(), "published": pa.string(), "start": pa.int64()}
    | {"items": pa.list_(pa.string()), "text": pa.large_string()}
)


@dataclass(frozen=True)
class Listing(engine.Measure):
    name: ClassVar[str] = "search"
    query: Query
    limit: int | None
    """None lists all rows. Fewer are those of lowest rank, so they are a random sample of the rest."""
    seed: int
    full_text: bool
    concordance: bool
    """A row for each occurrence, in place of one for each document."""
    is_judged: bool
    """False where a what-if's rules are not run, so that reasons are unknown."""

    @property
    def record_fields(self) -> Sequence[str]:
        return record_fields_of(self.query.conditions)

    @property
    def _itemised(self) -> Condition | None:
        with_items = (each for each in self.query.conditions if each.about.items and each.operator == "=")
        return next(with_items, None)

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        listed = engine.Lowest(self.limit) if self.limit else engine.Rows()
        return {"listed": listed, "found": engine.Sum(), "met": engine.Sum("code")}

    def observe(self, batch: engine.Batch) -> Mapping[str, pa.Table]:
        hits = self.query.find(batch)
        if self.concordance:
            spans = self.query.occurrences(hits.documents)
            places = [(row, span) for row, own in enumerate(spans) for span in own]
        else:
            places = [(row, (0, 0)) for row in range(len(hits.pages))]
        rows = _SCHEMA.empty_table()
        if places and self.limit != 0:
            ranks = self._ranks(hits, places)
            listed = np.sort(np.argsort(ranks)[: self.limit])
            columns = self._rows(batch, hits, [places[at] for at in listed])
            rows = pa.table(columns | {"rank": ranks[listed]}, _SCHEMA)
        # A user's own reasons are known only once they are met, so a typed one is checked after the pass.
        is_unsure = any(code not in batch.verdicts for code in self.query.rules)
        stages = batch.verdicts.items() if is_unsure else ()
        met = [code for name, stage in stages for own in stage.reasons for code in (own, f"{name}/{own}")]
        return {
            "listed": rows,
            "found": pa.table({"documents": [len({row for row, _ in places})], "rows": [len(places)]}),
            "met": pa.table({"code": pa.array(met, pa.string())}),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        known = dict.fromkeys([*known_codes(subject.filters), *merged.frame("met")["code"]])
        for code in (code for code in self.query.rules if code not in known):
            raise InputError(f"{code}: no such stage or reason here. Choose from {', '.join(known)}.")
        table = merged.frame("listed").astype({"number": "Int64"})
        for name in _LISTS:
            table[name] = [None if codes is None else list(codes) for codes in table[name]]
        if self.concordance:
            table = table.sort_values(["file", "number", "id", "start"], ignore_index=True)
        wanted = {"rank": False, "text": self.full_text, "items": bool(self._itemised)}
        wanted |= dict.fromkeys(("published", "start"), self.concordance)
        table = table.drop(columns=[name for name, is_wanted in wanted.items() if not is_wanted])
        if self._itemised:
            table = table.rename(columns={"items": f"{self._itemised.about.name}_items"})
        documents, rows = merged.frame("found").loc[0, ["documents", "rows"]].tolist()
        facts = {"total": documents, "occurrences": rows if self.concordance else None}
        return engine.Findings({"documents": table}, facts)

    def _ranks(self, hits: Hits, places: Sequence[tuple[int, Span]]) -> Hashes:
        """Copies of a document would share a rank, so their places in the files decide its last bits."""
        own, ranks = hits.documents.ranks(self.seed).tolist(), []
        files, numbers = hits.documents.file, hits.documents.number
        for row, (start, _) in places:
            rank = xxhash.xxh3_64_intdigest(start.to_bytes(8), own[row]) if self.concordance else own[row]
            place = xxhash.xxh3_64_intdigest(ascii((files[row], numbers[row])).encode())
            ranks.append(rank & ~0xFFFF | place >> 48)
        return np.array(ranks, np.uint64)

    def _rows(self, batch: engine.Batch, hits: Hits, places: Sequence[tuple[int, Span]]) -> dict[str, Any]:
        """What describes a document is found once, however many of its occurrences are listed."""
        holders, owners = np.unique([row for row, _ in places], return_inverse=True)
        hits = hits.where(np.isin(np.arange(len(hits.pages)), holders))
        described = self._described(batch, hits)
        spans = [span for _, span in places]
        if not self.concordance:
            spans = self._shown(hits, described["blocklist_entries"])
        shown = [in_context(hits.documents.text[row], span) for row, span in zip(owners, spans, strict=True)]
        return {
            **{name: [values[owner] for owner in owners] for name, values in described.items()},
            **{name: [getattr(each, name) for each in shown] for name in InContext._fields},
            "start": [start for start, _ in spans],
        }

    def _described(self, batch: engine.Batch, hits: Hits) -> dict[str, Sequence[Any]]:
        documents, unknown = hits.documents, [None] * len(hits.pages)
        entries, itemised = batch.blocklist_entries, self._itemised
        items = itemised.about.items if itemised else None
        return {
            "id": [f"{each:016x}" for each in batch.pages.ids[hits.pages].tolist()],
            **{name: getattr(documents, name) for name in ORIGIN},
            "reasons": batch.verdicts.reasons_of(hits.pages) if self.is_judged else unknown,
            "blocklist_entries": [entries[page] for page in hits.pages] if entries else unknown,
            "items": items(documents, itemised.meant) if itemised and items else unknown,
            "text": documents.text if self.full_text else unknown,
        }

    def _shown(self, hits: Hits, entries: Sequence[Sequence[str] | None]) -> list[Span]:
        """What to show of each text: what the query looked for, or else what the blocklist found."""
        spans = self.query.spans(hits.documents, first_only=True)
        return [
            own[0] if own else first_mention(text, found or ())
            for own, text, found in zip(spans, hits.documents.text, entries, strict=True)
        ]
