"""Batches of a corpus that we built: its variants and verdicts are read from the ledger."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine import Batch, Groups
from ccaudit_audit.engine.batch import OnDemand, holds_any
from ccaudit_core.fields import Register
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.blocklist import matcher_of
from ccaudit_core.filters.c4.as_filter import C4_LATER
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.filter import Failures, Filter, Stage, fields_read
from ccaudit_core.filters.study import CORPUS, OTHER_GROUP, TREND
from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.schema import STUDY_VARIANT, VARIANT_TEXT, documents_of
from ccaudit_core.readers.conditions import Condition, record_fields_of
from ccaudit_core.readers.fields import UNIT, WHOLE_RECORD, plain_name
from ccaudit_core.readers.selection import meeting
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents

GROUP = "group"
"""The field that lists the term groups of a collected page."""
_IN_SLICE = "in_slice"
"""A column that `--where` adds: whether the page meets it as it was read."""


def _flags(column: pa.Array) -> Mask:
    return np.asarray(column.to_numpy(zero_copy_only=False), np.bool_)


@dataclass(frozen=True)
class LedgerSource:
    shard: LedgerFile
    variants: tuple[str, ...]
    filters: tuple[Filter, ...]
    variant: str
    group: str | None
    blocklist: tuple[str, ...]
    """Another list than the ledger's, which then decides `en`. Empty for the ledger's own."""
    derived: Register = field(repr=False, compare=False)
    where: tuple[Condition, ...] = ()

    @property
    def size(self) -> int:
        return self.shard.size

    @property
    def key(self) -> str:
        shard = self.shard.stored.path, self.shard.key
        return key_of(shard, self.variants, self.variant, self.group, self.where, self.blocklist)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        return (batch.pages for batch in self.batches(log, fields))

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        rows_before = 0
        for rows in self.shard.batches():
            numbers, memory = np.arange(len(rows)) + rows_before + 1, dict[Any, Any]()
            rows_before += len(rows)
            wanted = _flags(rows["candidate"])
            if self.group:
                wanted = wanted & Groups.of(rows["term_groups"]).holding(self.group)
            if self.where:
                pages = self._pages(rows, numbers, record_fields_of(self.where), memory)
                rows, chosen = self._sliced(rows, pages, log, wanted)
                rows, numbers, wanted = rows.filter(chosen), numbers[chosen], wanted[chosen]
            whole_ledger = cache(partial(replace(self, group=None)._batch, rows, numbers, fields, memory))
            batch = self._batch(rows.filter(wanted), numbers[wanted], fields, memory)
            yield replace(batch, whole_ledger=whole_ledger)

    def _sliced(
        self, rows: pa.RecordBatch, pages: Callable[[str], Documents], log: ReadLog, wanted: Mask
    ) -> tuple[pa.RecordBatch, Mask]:
        """A variant keeps the pages whose text in it meets `--where`. A filter those that did as read."""
        raw, is_member = pages("raw_text"), _flags(rows[f"in_{self.variant}"])
        if not any(each.about.reads_text for each in self.where):
            return rows, meeting(self.where, raw, log, wanted, wanted & is_member)
        texts = zip(pages(VARIANT_TEXT[self.variant]).text, raw.text, is_member, strict=True)
        standing = raw.with_text([own if is_in else as_read for own, as_read, is_in in texts])
        meeting(self.where, standing, log, wanted, wanted & is_member)

        def meets(text: str, among: Mask) -> Mask:
            met = among.copy()
            met[among] = np.all([each.judge(pages(text).where(among)).met for each in self.where], axis=0)
            return met

        chosen = {
            f"in_{name}": meets(VARIANT_TEXT[name], _flags(rows[f"in_{name}"])) for name in self.variants
        }
        chosen[_IN_SLICE] = meets("raw_text", np.ones(len(rows), np.bool_))
        columns = dict(zip(rows.schema.names, rows.columns, strict=True))
        return pa.record_batch(columns | chosen), np.any(list(chosen.values()), axis=0)

    def _pages(
        self, rows: pa.RecordBatch, numbers: Ints, fields: Sequence[str], memory: dict[Any, Any]
    ) -> Callable[[str], Documents]:
        """By the column of their text."""
        origin = {
            "record_id": rows["id"].to_pylist(),
            "file": [self.shard.stored.path] * len(rows),
            "position": numbers.tolist(),
            "fields": self._field_values(rows, fields),
        }
        return cache(partial(documents_of, rows, derived=self.derived, memory=memory, **origin))

    def _field_values(self, rows: pa.RecordBatch, fields: Sequence[str]) -> dict[str, list[Any]]:
        # A page belongs to a group in the study only if that group's term is in its main text.
        groups = "study_groups" if self.variant == STUDY_VARIANT else "term_groups"
        values = {}
        for name in fields:
            column = groups if plain_name(name) == GROUP else plain_name(name)
            if column in rows.schema.names:
                values[name] = rows[column].to_pylist()
            elif name == UNIT:
                values[name] = [self.shard.stored.path] * len(rows)
            elif name not in self.derived:
                values[name] = rows.to_pylist() if name == WHOLE_RECORD else [None] * len(rows)
        return values

    def _batch(
        self, rows: pa.RecordBatch, numbers: Ints, fields: Sequence[str], memory: dict[Any, Any]
    ) -> Batch:
        pages = self._pages(rows, numbers, fields_read(self.filters, *fields), memory)
        in_slice = _flags(rows[_IN_SLICE]) if _IN_SLICE in rows.schema.names else np.ones(len(rows), np.bool_)
        members = {variant: _flags(rows[f"in_{variant}"]) for variant in self.variants}
        if self.group and STUDY_VARIANT in members:
            in_group = Groups.of(rows["study_groups"]).holding(self.group)
            members[STUDY_VARIANT] = members[STUDY_VARIANT] & in_group
        entries = rows["blocklist_entries"].to_pylist()
        if self.blocklist:
            entries = matcher_of(self.blocklist).terms_in_each(pages(VARIANT_TEXT["en"]).words)
            members["en"] = members["noblocklist"] & ~holds_any(entries)

        def offered(filter: Filter) -> tuple[Documents, Mask]:
            if filter.hypothetical:
                return pages(VARIANT_TEXT[self.variant]), members[self.variant]
            if filter.name == C4_LATER:
                return pages("raw_text"), members[self.variant]
            if filter.name == STUDY_VARIANT:
                track = CORPUS if STUDY_VARIANT in members else TREND
                is_offered = _flags(rows["candidate"]) & Groups.of(rows["tracks"]).holding(track)
                return pages("raw_text"), in_slice & is_offered
            return pages("raw_text"), in_slice

        def record(stage: Stage) -> tuple[Documents, Failures]:
            if stage.name == BLOCKLIST:
                return pages(VARIANT_TEXT["en"]), {BLOCKLIST: holds_any(entries)}
            if stage.name == OTHER_GROUP:
                return pages("raw_text"), {OTHER_GROUP: ~members[STUDY_VARIANT]}
            failed = Groups.of(rows["reasons"])
            return pages("raw_text"), {reason: failed.holding(reason) for reason in stage.reasons}

        def variant(name: str) -> Documents:
            return pages(VARIANT_TEXT[name]).where(members[name])

        variants = OnDemand(self.variants, variant)
        columns = [name for name in rows.schema.names if name not in VARIANT_TEXT.values()]
        own = {f"in_{name}": mask.tolist() for name, mask in members.items()} | {"blocklist_entries": entries}
        ledger = OnDemand(columns, lambda name: own[name] if name in own else rows[name].to_pylist())
        return Batch(
            variants[self.variant],
            variants,
            BatchVerdicts.of(self.filters, offered, record),
            entries,
            ledger,
            pages=pages("raw_text"),
            chosen=members[self.variant],
        )
