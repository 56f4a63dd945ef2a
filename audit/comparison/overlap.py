"""Which documents two corpora share; and, where one is part of the other, which were removed.

Documents are matched by hashes in DuckDB, which spills to disk. The driver holds one bit for each.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash

from ccaudit_audit import engine
from ccaudit_audit.comparison.pair import DIFFERENCE, SIDES, Pair, SideBatch
from ccaudit_audit.comparison.sided import Sided
from ccaudit_audit.sources.reworked import Reworked
from ccaudit_core.filters.reasons import SUPPLIED
from ccaudit_core.filters.verdicts import BatchVerdicts
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.text.arrays import Bytes, Mask

# The strictest first. One side may lack URLs, or hold the same pages after cleaning.
MATCHES = ("url_and_text", "text", "url_and_time", "url")
_COUNT = """
    SELECT coalesce(sum(least(a, b)), 0)::BIGINT AS in_both FROM (
        SELECT count(*) FILTER (side = 'a') AS a, count(*) FILTER (side = 'b') AS b
        FROM documents WHERE {key} IS NOT NULL GROUP BY {key}
    )
"""
# Copies count one by one: a document that stands twice in the larger side and once in the smaller was
# removed once.
_REMOVED = """
    WITH kept AS (SELECT {key}, count(*) AS copies FROM documents WHERE side != '{larger}' GROUP BY {key})
    SELECT shard, row, copies IS NOT NULL AS has_twin FROM documents LEFT JOIN kept USING ({key})
    WHERE side = '{larger}'
    QUALIFY row_number() OVER (PARTITION BY {key} ORDER BY url_and_text, shard, row) > coalesce(copies, 0)
"""


def _hashes(keys: Sequence[str | None]) -> pa.Array:
    return pa.array([xxhash.xxh3_64_intdigest(key.encode()) if key else None for key in keys], pa.uint64())


@dataclass(frozen=True)
class OverlapFindings(engine.Findings):
    removed: Mapping[int, Bytes] = field(default_factory=dict)
    """If one side is part of the other: for each shard of the larger, a bit for each document."""


@dataclass(frozen=True)
class Overlap(Sided):
    name = "compared_overlap"
    partials = {"documents": engine.Rows()}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        assert isinstance(batch, SideBatch)
        documents = batch.included
        times = zip(documents.url, documents.captured, strict=True)
        captures = [url and time and f"{time} {url}" for url, time in times]
        hashes = (documents.ids, documents.text_hashes, _hashes(captures), _hashes(documents.url))
        keys, rows = dict(zip(MATCHES, hashes, strict=True)), batch.first_row + np.arange(len(documents))
        return {"documents": engine.table_of(**keys, shard=batch.shard, row=rows)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        shards = merged.query("SELECT side, shard, count(*) AS size FROM documents GROUP BY ALL ORDER BY ALL")
        sizes = shards.groupby("side")["size"].sum()
        shared = [merged.row(_COUNT.format(key=key))[0] for key in MATCHES]
        table = pd.DataFrame({"matched_by": MATCHES, "in_both": shared})
        for side in SIDES:
            table[f"only_{side}"] = sizes[side] - table["in_both"]

        key = next((key for key, count in zip(MATCHES, shared, strict=True) if count == sizes.min()), None)
        larger = sizes.idxmax() if key and sizes.min() < sizes.max() else None
        facts = {"in_both": shared[0], "matched_by": key, "larger": larger}
        bits: dict[int, Bytes] = {}
        if larger:
            own = shards[shards["side"] == larger].itertuples(index=False)
            bits = {shard: np.zeros(math.ceil(size / 8), np.uint8) for _, shard, size in own}
            twins = _mark(merged, _REMOVED.format(key=key, larger=larger), bits)
            # Among exact copies it does not matter which one is taken for removed.
            facts |= {
                "removed": int(sizes.max() - sizes.min()),
                "uncertain": 0 if key == MATCHES[0] else twins,
            }
        return OverlapFindings({"compared_overlap": table}, facts, bits)


def _mark(merged: engine.Merged, query: str, bits: Mapping[int, Bytes]) -> int:
    """Sets the bit of each removed document. Returns how many have the key of one that was kept."""
    twins = 0
    for found in merged.connection.sql(query).to_arrow_reader(1_000_000):
        part = found.to_pandas()
        twins += int(part["has_twin"].sum())
        for shard, rows in part.groupby("shard")["row"]:
            byte, bit = np.divmod(rows.to_numpy(), 8)
            np.bitwise_or.at(bits[shard], byte, (0x80 >> bit).astype(np.uint8))
    return twins


@dataclass(frozen=True)
class _MarkedSource(Reworked):
    removed: bytes

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[engine.Batch]:
        marks = np.unpackbits(np.frombuffer(self.removed, np.uint8)).view(np.bool_)
        for batch in self.source.batches(log, fields):
            documents = batch.included
            removed, marks = np.split(marks, [len(documents)])
            yield _split(batch, removed)


def _split(batch: engine.Batch, removed: Mask) -> engine.Batch:
    documents, everything = batch.included, np.ones_like(removed)
    verdicts = BatchVerdicts.of(
        [DIFFERENCE], lambda _: (documents, everything), lambda _: (documents, {SUPPLIED: removed})
    )
    variants = {"kept": documents.where(~removed), "removed": documents.where(removed)}
    return engine.Batch(
        variants["kept"], variants, verdicts, pages=batch.pages.where(batch.chosen), chosen=~removed
    )


def with_removals(pair: Pair, overlap: OverlapFindings) -> engine.Subject:
    """The larger side, as if what the smaller lacks had been given with `--excluded`."""
    sources = [
        _MarkedSource(source, bytes(overlap.removed.get(shard, b"")))
        for shard, source in enumerate(pair.sides[overlap.facts["larger"]].sources)
    ]
    return engine.Subject(
        pair.corpus, pair.settings, pair.execution, sources, "kept", (DIFFERENCE,), blocklist=None
    )
