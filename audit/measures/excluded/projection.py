"""Sampled documents as TF-IDF vectors, reduced by PCA. Workers send bags of word hashes, never text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine import Merged, table_of
from ccaudit_audit.engine.disclosure import publishable_sql
from ccaudit_audit.stats.bags import Bags
from ccaudit_core.text import english
from ccaudit_core.text.arrays import Floats, Hashes, Ints
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.hash_index import HashIndex

MAX_TERMS = 20_000
MAX_FITTED_DOCUMENTS = 10_000  # Weights and axes are found on this many, and then serve for all.
_ROWS_AT_A_TIME = 2048
# What is left of contractions such as "we'll" and "isn't".
_FRAGMENTS = ("ll", "ve", "don", "didn", "doesn", "isn", "wasn", "aren", "couldn", "wouldn")


def stop_words() -> list[str]:
    return [*english.stop_words(), *_FRAGMENTS]


def sample_rows(bags: Bags, documents: Documents, seed: int) -> pa.Table:
    """Rows for a `Lowest` table."""
    offsets = pa.array(bags.offsets, pa.int32())
    return table_of(
        rank=documents.ranks(seed),
        id=documents.ids,
        site_group=documents.site_groups,
        words=pa.ListArray.from_arrays(offsets, bags.hashes[bags.words]),
        counts=pa.ListArray.from_arrays(offsets, np.minimum(bags.counts, 0xFFFF).astype(np.uint16)),
    )


@dataclass(frozen=True)
class TermCounts:
    """Rows come in no fixed order; `order` gives one."""

    terms: Sequence[str]
    blocks: Sequence[Any]
    """Sparse counts, by document and term. Stacking them into one matrix would double the memory."""
    ids: Hashes
    site_groups: Ints
    tables: Ints
    """The number of the table from which each row came."""
    order: Ints

    @classmethod
    def read(cls, merged: Merged, tables: Sequence[str], totals: str) -> "TermCounts":
        """The documents of `Lowest` tables, over the commonest words of a `WordTotals` table."""
        from scipy import sparse

        vocabulary = merged.query(
            f"SELECT hash, word FROM {totals} WHERE {publishable_sql('first_', 'second_')} "
            f"AND word NOT IN (SELECT unnest(?)) ORDER BY first + second DESC, word LIMIT {MAX_TERMS}",
            stop_words(),
        )
        index = HashIndex(vocabulary["hash"].to_numpy(np.uint64, copy=True))
        query = " UNION ALL ".join(
            f"SELECT *, {place} AS source FROM {name}" for place, name in enumerate(tables)
        )
        pieces, described = [], []
        for rows in merged.connection.sql(query).to_arrow_reader(_ROWS_AT_A_TIME):
            columns = index.find(rows["words"].flatten().to_numpy().copy())
            known = columns >= 0
            offsets = rows["words"].offsets.to_numpy()
            starts = np.concatenate(([0], known.cumsum()))[offsets - offsets[0]].astype(np.int32)
            counts = rows["counts"].flatten().to_numpy()[known]
            entries = (counts, columns[known].astype(np.int32), starts)
            pieces.append(sparse.csr_array(entries, shape=(len(rows), len(index))))
            described.append(rows.drop_columns(["words", "counts"]))
        about = pa.Table.from_batches(described)
        ranks, ids, groups, sources = (
            about[name].to_numpy() for name in ("rank", "id", "site_group", "source")
        )
        return cls(vocabulary["word"].tolist(), pieces, ids, groups, sources, np.lexsort((sources, ranks)))

    def split(self, values: Ints) -> Iterator[tuple[Any, Ints]]:
        """Each block with its rows' values, which are given in the sample's `order`."""
        ends = np.cumsum([block.shape[0] for block in self.blocks])
        return zip(self.blocks, np.split(values[np.argsort(self.order)], ends[:-1]), strict=True)


@dataclass(frozen=True)
class Components:
    coordinates: Floats
    """A row for each document, in the sample's `order`."""
    variance_shares: Floats


def principal_components(sample: TermCounts, dimensions: int, seed: int) -> Components | None:
    """None where the documents have too few terms, or differ too little, to span a plane.

    One thread keeps the sums in a fixed order, so no result depends on the cores.
    """
    from scipy import sparse
    from sklearn.decomposition import PCA, TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer
    from threadpoolctl import threadpool_limits

    if min(len(sample.order), len(sample.terms)) < 3:
        return None
    places = np.arange(len(sample.order))
    first = [block[place < MAX_FITTED_DOCUMENTS] for block, place in sample.split(places)]
    counts = sparse.vstack(first, format="csr")[np.argsort(np.argsort(sample.order[:MAX_FITTED_DOCUMENTS]))]
    weighting = TfidfTransformer(sublinear_tf=True)
    fitted = weighting.fit_transform(counts.astype(np.float32))  # Twice as quick as in 64 bits.
    exact = fitted.astype(np.float64)
    variance = np.square(exact.data).sum() / exact.shape[0] - np.square(exact.mean(axis=0)).sum()
    if variance < 1e-6:
        return None
    with threadpool_limits(1):
        # Centring a sparse matrix would make it dense, so it is centred after a first reduction.
        reduction = TruncatedSVD(min(dimensions + 1, *fitted.shape), n_iter=4, random_state=seed)
        rotation = PCA(reduction.n_components - 1, svd_solver="full").fit(reduction.fit_transform(fitted))
        reduced = np.vstack([reduction.transform(weighting.transform(block)) for block in sample.blocks])
        coordinates = rotation.transform(reduced[sample.order])
    return Components(coordinates, rotation.explained_variance_ * (1 - 1 / fitted.shape[0]) / variance)
