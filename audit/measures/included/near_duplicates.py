"""The share of distinct texts that have a near-duplicate anywhere in the corpus.

Pairs inside a sample would understate it, since a text's partner is seldom drawn too. So every document is
sketched, and a sample of texts is compared with all of them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.included.look_alikes import PLACES, SHINGLE_WORDS, LookAlikes, sketch
from ccaudit_audit.stats.shares import sample_share
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.text.arrays import Bytes, Hashes

MIN_JACCARD = 0.8  # As in Lee et al. (2022), "Deduplicating Training Data Makes Language Models Better".
MAX_SAMPLE = 20_000  # Every document may be compared with every sampled text, so this bounds the time.
LENGTHS = {SHINGLE_WORDS: "5 to 49", 50: "50 to 199", 200: "200 to 999", 1000: "1,000 or more"}


@register("near_duplicates", view="included", place=55)
@dataclass(frozen=True)
class NearDuplicates(Measure):
    finishes_on_worker = True

    seed: int

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(subject.settings.seed)

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"sketches": Rows()}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        # Ranked by text alone, so that a text is no likelier to be drawn for having exact copies.
        ranks = [
            xxhash.xxh3_64_intdigest(text.to_bytes(8), self.seed) for text in documents.text_hashes.tolist()
        ]
        sketches = pa.py_buffer(sketch(documents.words, self.seed).tobytes())
        columns = {
            "rank": pa.array(ranks, pa.uint64()),
            "id": documents.ids,
            "site_group": documents.site_groups,
            "words": documents.words.counts,
            "sketch": pa.Array.from_buffers(pa.binary(PLACES), len(documents), [None, sketches]),
        }
        return {"sketches": pa.table(columns)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        long_enough = f"(SELECT * FROM sketches WHERE words >= {SHINGLE_WORDS})"
        texts = int(merged.query(f"SELECT count(DISTINCT rank) FROM {long_enough}").iloc[0, 0])
        short = int(merged.query(f"SELECT count(*) FROM sketches WHERE words < {SHINGLE_WORDS}").iloc[0, 0])
        drawn = merged.connection.sql(
            f"""SELECT rank, min(id) AS id, arg_min(site_group, id) AS site_group, min(words) AS words,
            any_value(sketch) AS sketch FROM {long_enough}
            WHERE rank <= (SELECT max(rank) FROM (SELECT DISTINCT rank FROM {long_enough} ORDER BY 1 LIMIT ?))
            GROUP BY rank ORDER BY id""",
            params=[min(subject.settings.sample, MAX_SAMPLE)],
        ).to_arrow_table()
        search = LookAlikes(*_arrays(drawn), MIN_JACCARD)
        for part in merged.connection.sql(f"SELECT rank, sketch FROM {long_enough}").to_arrow_reader(50_000):
            search.show(*_arrays(part))

        sample = drawn.drop_columns("sketch").to_pandas().assign(matched=search.matched)
        lengths = pd.cut(sample["words"], [*LENGTHS, np.inf], right=False, labels=list(LENGTHS.values()))
        is_whole = len(sample) == texts
        rows = [
            {"words": length, "texts": len(part), "with_near_duplicate": int(part["matched"].sum())}
            | sample_share(part["matched"], part["site_group"], is_whole)
            for length, part in [("any", sample), *sample.groupby(lengths, observed=True)]
        ]
        found = sample[sample["matched"]]
        listed = pd.DataFrame({"id": [f"{each:016x}" for each in found["id"]], "words": found["words"].array})
        facts = {name: rows[0][name] for name in ("with_near_duplicate", "share", "low", "high")} | {
            "distinct_texts": texts,
            "sampled": len(sample),
            "is_whole": is_whole,
            "too_short": short,
            "too_few": len(sample) < MIN_FOR_A_SHARE,
            "min_jaccard": MIN_JACCARD,
            "shingle_words": SHINGLE_WORDS,
            "hashes": PLACES,
        }
        return Findings({"near_duplicates": pd.DataFrame(rows), "near_duplicate_documents": listed}, facts)


def _arrays(rows: pa.Table | pa.RecordBatch) -> tuple[Bytes, Hashes]:
    sketches = np.frombuffer(bytearray().join(rows["sketch"].to_pylist()), np.uint8)
    return sketches.reshape(-1, PLACES), np.array(rows["rank"], np.uint64)
