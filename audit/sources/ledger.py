"""Batches of a corpus that we built: its variants and verdicts are read from the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine.batch import BLOCKLIST, Batch, OnDemand, Verdicts, holds_any
from ccaudit_audit.engine.groups import Groups
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.blocklist import matcher_of
from ccaudit_core.ledger import LedgerFile
from ccaudit_core.ledger.schema import STUDY_VARIANT, VARIANT_TEXT, documents_of
from ccaudit_core.readers.fields import WHOLE_RECORD, is_derived, plain_name
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents

GROUP = "group"
"""The field that lists the term groups of a collected page."""


def _flags(column: pa.Array) -> Mask:
    return np.asarray(column.to_numpy(zero_copy_only=False), np.bool_)


@dataclass(frozen=True)
class LedgerSource:
    shard: LedgerFile
    variants: tuple[str, ...]
    reasons: tuple[str, ...]
    variant: str
    group: str | None
    blocklist: tuple[str, ...]
    """Another list than the ledger's, which then decides `en`. Empty for the ledger's own."""

    @property
    def size(self) -> int:
        return self.shard.size

    @property
    def key(self) -> str:
        shard = self.shard.stored.path, self.shard.key
        return key_of(shard, self.variants, self.reasons, self.variant, self.group, self.blocklist)

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        rows_before = 0
        for rows in self.shard.batches():
            numbers = np.arange(len(rows)) + rows_before + 1
            rows_before += len(rows)
            wanted = _flags(rows["candidate"])
            if self.group:
                wanted = wanted & Groups.of(rows["term_groups"]).holding(self.group)
            whole_ledger = cache(partial(replace(self, group=None)._batch, rows, numbers, fields))
            yield replace(
                self._batch(rows.filter(wanted), numbers[wanted], fields), whole_ledger=whole_ledger
            )

    def _field_values(self, rows: pa.RecordBatch, fields: Sequence[str]) -> dict[str, list[Any]]:
        # A page belongs to a group in the study only if that group's term is in its main text.
        groups = "study_groups" if self.variant == STUDY_VARIANT else "term_groups"
        values = {}
        for name in fields:
            column = groups if plain_name(name) == GROUP else plain_name(name)
            if column in rows.schema.names:
                values[name] = rows[column].to_pylist()
            elif not is_derived(name):
                values[name] = rows.to_pylist() if name == WHOLE_RECORD else [None] * len(rows)
        return values

    def _batch(self, rows: pa.RecordBatch, numbers: Ints, fields: Sequence[str]) -> Batch:
        origin = {
            "record_id": rows["id"].to_pylist(),
            "file": [self.shard.stored.path] * len(rows),
            "position": numbers.tolist(),
            "fields": self._field_values(rows, fields),
        }
        pages = cache(partial(documents_of, rows, **origin))
        members = {variant: _flags(rows[f"in_{variant}"]) for variant in self.variants}
        if self.group and STUDY_VARIANT in members:
            # A page belongs to a group in the study only if that group's term is in its main text.
            members[STUDY_VARIANT] = members[STUDY_VARIANT] & Groups.of(rows["study_groups"]).holding(
                self.group
            )
        entries = rows["blocklist_entries"].to_pylist()
        if self.blocklist:
            entries = matcher_of(self.blocklist).terms_in_each(pages(VARIANT_TEXT["en"]).words)
            members["en"] = members["noblocklist"] & ~holds_any(entries)

        def verdicts(reason: str) -> Verdicts:
            judged = Groups.of(rows["judged"]).holding(reason)
            if reason == BLOCKLIST:
                return Verdicts(pages(VARIANT_TEXT["en"]), judged, judged & holds_any(entries))
            return Verdicts(pages("raw_text"), judged, judged & Groups.of(rows["reasons"]).holding(reason))

        def variant(name: str) -> Documents:
            return pages(VARIANT_TEXT[name]).where(members[name])

        variants = OnDemand(self.variants, variant)
        columns = [name for name in rows.schema.names if name not in VARIANT_TEXT.values()]
        replaced = {
            "blocklist_entries": entries,
            **{f"in_{name}": mask.tolist() for name, mask in members.items()},
        }
        ledger = OnDemand(
            columns, lambda name: replaced[name] if name in replaced else rows[name].to_pylist()
        )
        return Batch(
            variants[self.variant],
            variants,
            OnDemand(self.reasons, verdicts),
            entries,
            ledger,
            pages=pages("raw_text"),
            chosen=members[self.variant],
        )
