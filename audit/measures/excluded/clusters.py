"""What the removed documents are about: k-means on their TF-IDF vectors, as in the paper's appendix A.6."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.contrasts import leading_reason
from ccaudit_audit.measures.excluded.projection import (
    MAX_TERMS,
    TermCounts,
    principal_components,
    sample_rows,
)
from ccaudit_audit.stats.bags import Bags, WordTotals
from ccaudit_audit.stats.shares import sample_share
from ccaudit_audit.stats.too_little import MIN_TO_RANK, no_blocklist
from ccaudit_core.text.arrays import Floats, Ints

MAX_DOCUMENTS, MAX_CLUSTERS = 100_000, 50  # The paper's.
DOCUMENTS_PER_CLUSTER = 10
OPENING_WORDS = 1000  # Keeps the vectors of a full sample within about 300 MB.
DIMENSIONS = 64
TOP_TERMS = 10
MAX_POINTS_DRAWN = 4000
_DOCUMENTS_FOR_RESTARTS, _MAX_RESTARTS = 30_000, 10
_COLUMNS = {
    "clusters": ["cluster", "documents", "share", "top_terms", "low", "high"],
    "cluster_documents": ["id", "cluster"],
    "cluster_map": ["cluster", "x", "y"],
}


@register("clusters", view="excluded", place=80)
@dataclass(frozen=True)
class Clusters(Measure):
    finishes_on_worker = True

    reason: str
    sample: int
    seed: int

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        if not (reason := leading_reason(subject)):
            raise no_blocklist()
        return cls(reason, min(subject.settings.sample, MAX_DOCUMENTS), subject.settings.seed)

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"drawn": Lowest(self.sample), "totals": WordTotals(), "population": Sum()}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        verdicts = batch.verdicts[self.reason]
        removed = verdicts.documents.where(verdicts.removed)
        bags, every = Bags.of(removed.words, OPENING_WORDS), np.ones(len(removed), np.bool_)
        return {
            # A page goes by the id of its text before cleaning, as in the ledger.
            "drawn": sample_rows(bags, batch.pages.where(verdicts.removed), self.seed),
            "totals": bags.totals(removed.site_groups, every, ~every),
            "population": pa.table({"documents": [len(removed)]}),
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        excluded = int(merged.frame("population").iloc[0, 0])
        size = min(excluded, self.sample)
        facts = {
            "reason": self.reason,
            "excluded": excluded,
            "documents": size,
            "too_few": size < MIN_TO_RANK,
            "clusters": 0,
            "opening_words": OPENING_WORDS,
            "max_terms": MAX_TERMS,
        }
        sample = TermCounts.read(merged, ["drawn"], "totals") if size >= MIN_TO_RANK else None
        if not sample or not (components := principal_components(sample, DIMENSIONS, self.seed)):
            return Findings({name: pd.DataFrame(columns=names) for name, names in _COLUMNS.items()}, facts)
        labels = _k_means(components.coordinates, self.seed)
        members = {"id": [f"{each:016x}" for each in sample.ids[sample.order].tolist()], "cluster": labels}
        x, y = components.coordinates[:MAX_POINTS_DRAWN, :2].round(4).T
        tables = {
            "clusters": _described(sample, labels, is_whole=size == excluded),
            "cluster_documents": pd.DataFrame(members).sort_values(["cluster", "id"], ignore_index=True),
            "cluster_map": pd.DataFrame({"cluster": labels[:MAX_POINTS_DRAWN], "x": x, "y": y}),
        }
        facts |= {
            "clusters": int(labels.max()),
            "dimensions": components.coordinates.shape[1],
            "plane_variance_share": round(float(components.variance_shares[:2].sum()), 4),
        }
        return Findings(tables, facts)


def _k_means(coordinates: Floats, seed: int) -> Ints:
    """Clusters numbered from 1, largest first."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    # On the unit sphere, distance is a matter of subject and not of how typical a document is.
    points = normalize(coordinates).astype(np.float32)
    distinct = len(np.unique(points[:: max(1, len(points) // 5000)].round(2) + 0.0, axis=0))
    clusters = min(MAX_CLUSTERS, max(2, len(points) // DOCUMENTS_PER_CLUSTER), distinct)
    restarts = min(_MAX_RESTARTS, max(1, _DOCUMENTS_FOR_RESTARTS // len(points)))
    with threadpool_limits(1):
        model = KMeans(clusters, n_init=restarts, max_iter=100, random_state=seed)
        labels = model.fit_predict(points)
    numbers = np.argsort(np.argsort(-np.bincount(labels), kind="stable")) + 1
    return np.asarray(numbers[labels], np.int64)


def _described(sample: TermCounts, labels: Ints, is_whole: bool) -> pd.DataFrame:
    """A top term is in a large share of the cluster's documents, and in a smaller share of all."""
    counts = np.zeros((labels.max() + 1, len(sample.terms)), np.int64)
    for block, clusters in sample.split(labels):
        np.add.at(
            counts.reshape(-1),
            np.repeat(clusters * counts.shape[1], np.diff(block.indptr)) + block.indices,
            1,
        )
    overall, groups, rows = counts.sum(axis=0) / len(labels), sample.site_groups[sample.order], []
    for cluster in range(1, len(counts)):
        inside = labels == cluster
        holding = counts[cluster] / inside.sum()
        terms = np.flatnonzero(holding)
        scores = holding[terms] * np.log(holding[terms] / overall[terms])
        top = terms[np.argsort(-scores, kind="stable")[:TOP_TERMS]]
        named = {"cluster": cluster, "top_terms": ", ".join(sample.terms[term] for term in top)}
        rows.append(named | {"documents": int(inside.sum())} | sample_share(inside, groups, is_whole))
    return pd.DataFrame(rows, columns=_COLUMNS["clusters"]).astype({"low": "float64", "high": "float64"})
