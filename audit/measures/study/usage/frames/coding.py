"""The part of the measure that reads `--labels`. See `ccaudit review --by mention`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.measures.included.sentiment.lexicons import Lexicon
from ccaudit_audit.measures.study.usage.dates import UNDATED
from ccaudit_audit.measures.study.usage.frames.tables import CodeTables
from ccaudit_audit.measures.study.usage.mentions import Mention, mention_table
from ccaudit_audit.measures.study.usage.units import Unit
from ccaudit_audit.review.coded import read_coded
from ccaudit_audit.stats import corrected
from ccaudit_audit.stats.independence import with_pool
from ccaudit_core.text.arrays import Hashes
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class Coding:
    """The pass keeps every mention that the samples were drawn from, so more labels need no new pass."""

    samples: tuple[str, ...]
    units: tuple[str, ...]
    pool: Hashes = field(repr=False, compare=False)

    @classmethod
    def of(cls, subject: engine.Subject) -> Self:
        coded = read_coded(subject.settings.labels)
        return cls(coded.samples, coded.units, coded.pool) if coded else cls((), (), np.zeros(0, np.uint64))

    def observe(self, units: Sequence[Unit], documents: Documents, mentions: Sequence[Mention]) -> pa.Table:
        wanted = [each for each in mentions if units[each.unit].name in self.units]
        found = mention_table(units, documents, wanted)
        return found.filter(np.isin(found["rank"].to_numpy(), self.pool))

    def finish(
        self,
        merged: engine.Merged,
        subject: engine.Subject,
        axes: Mapping[str, tuple[int, int]],
        lexicons: Sequence[Lexicon],
        assumed: bool,
    ) -> engine.Findings:
        """`axes` has the first and last year that count for each kind of date, the leading one first."""
        if not (coded := read_coded(subject.settings.labels)):
            return engine.Findings({}, {"attached": 0, "labelled": 0})
        codable = merged.query("SELECT * FROM codable ORDER BY rank, cluster, alone")
        mentions = coded.attached(with_pool(codable, assumed, "cluster"))
        years = {axis: mentions[axis].where(mentions[axis].between(*axes[axis]), UNDATED) for axis in axes}
        is_used = (mentions["weight"] > 0) & (sum(years.values()) > UNDATED)
        facts = coded.facts() | {"units": list(self.units), "attached": 0}
        if not is_used.any():
            return engine.Findings({}, facts)
        scales = [(lexicon.name, dimension) for lexicon in lexicons for dimension in lexicon.dimensions]
        dated = {axis: each.to_numpy() for axis, each in years.items()}
        tables = CodeTables(list(coded.codes), scales).of(mentions, coded.labels(mentions["rank"]), dated)
        facts |= {
            "attached": int(mentions["rank"][mentions["weight"] > 0].nunique()),
            "covered": len(mentions),
            "folds": corrected.FOLDS,
            "min_sites_a_year": corrected.MIN_LABELLED_SITES,
            "min_labels": corrected.MIN_LABELS_EACH_WAY,
        }
        return engine.Findings(tables | {"usage_code_agreement": coded.agreement()}, facts)
