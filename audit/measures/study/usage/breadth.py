"""Breadth: how unlike each other the sentences are in which a unit stands (after Baes et al., 2024).

Three things would widen it without any change in use, and each is taken out. It is a mean over pairs, which
more sentences do not raise. Only pairs from different sites count, since a site resembles itself. And all
sentences are cut to one length, since longer ones lie further apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xxhash

from ccaudit_audit.engine import Rows
from ccaudit_audit.measures.study.usage.mentions import PLACEHOLDER, Mention
from ccaudit_core.text.arrays import Floats, Ints

SENTENCES_A_YEAR = 200
CONTEXT_WORDS = 10
FEWEST_CONTEXT_WORDS = 3
MIN_CLUSTERS_A_PERIOD = 5
_SHARE_LEFT_OUT = 0.25


@dataclass(frozen=True)
class DistinctSentences(Rows):
    """Of each unit and year, those of lowest `rank`. Copies share a rank, and one of them stays."""

    count: int

    def sql(self, source: str, columns: Sequence[str]) -> str:
        each_year = "PARTITION BY filtered, dated_by, unit, year"
        first_copy = f"row_number() OVER ({each_year}, rank ORDER BY alone, cluster, before, after) = 1"
        distinct = f"(SELECT * FROM {source} QUALIFY {first_copy})"
        return (
            f"SELECT * FROM {distinct} QUALIFY row_number() OVER ({each_year} ORDER BY rank) <= {self.count}"
        )


def context_of(mention: Mention, seed: int) -> tuple[int, str, str]:
    """Its sentence's rank, and as much before and after the term as a cut could keep."""
    before, after = (side.split() for side in mention.sentence)
    # What clings to the term, as "'s" or a full stop, is no word.
    before = before[:-1] if mention.sentence[0][-1:].strip() else before
    after = after[1:] if mention.sentence[1][:1].strip() else after
    # "A" and "an" would give away which name stood there.
    before = [*before[:-1], before[-1][0]] if before and before[-1].lower() == "an" else before
    whole = "".join(filter(str.isalpha, PLACEHOLDER.join(map("".join, (before, after))).lower()))
    rank = xxhash.xxh3_64_intdigest(whole.encode(), seed=seed)
    return rank, " ".join(before[-CONTEXT_WORDS:]), " ".join(after[:CONTEXT_WORDS])


def context_words(sample: pd.DataFrame) -> int:
    """How many words stay beside the term: fewer where over a quarter of the sentences lack the usual."""
    usual = np.quantile(_lengths(sample), _SHARE_LEFT_OUT, method="lower")
    return int(np.clip(usual, FEWEST_CONTEXT_WORDS, CONTEXT_WORDS))


def _lengths(sample: pd.DataFrame) -> Ints:
    return np.array([len(each.split()) for each in sample["before"] + " " + sample["after"]], np.int64)


def cut_to(words: int, sample: pd.DataFrame) -> pd.DataFrame:
    """The sentences that have so many words beside the term, each with the nearest of them as its `text`."""

    def cut(before: list[str], after: list[str]) -> str:
        left = min(len(before), max(words // 2, words - len(after)))
        return " ".join([*before[len(before) - left :], PLACEHOLDER, *after[: words - left]])

    long = sample[_lengths(sample) >= words]
    texts = [*map(cut, map(str.split, long["before"]), map(str.split, long["after"]))]
    return long.assign(text=texts).reset_index(drop=True)


def breadth_series(sample: pd.DataFrame, vectors: Floats, period: int) -> pd.DataFrame:
    """Of one unit and kind of date. The index of `sample` gives each sentence's row in `vectors`."""
    distinct = sample.assign(period=sample["year"] // period).drop_duplicates(["period", "rank"])
    periods = [
        distances(rows["cluster"].to_numpy(), vectors[rows.index]).assign(year=rows["year"].mean())
        for _, rows in distinct.groupby("period")
        if rows["cluster"].nunique() >= MIN_CLUSTERS_A_PERIOD
    ]
    return pd.concat(periods or [pd.DataFrame(columns=["year", "cluster", "count", "total"])])


def distances(clusters: Ints, vectors: Floats) -> pd.DataFrame:
    """One period's sentences as rows for `lines`: their mean is that of all pairs from different clusters.

    A cluster stands on both sides of a pair, so it pulls that mean twice as far as its own pairs lie from it.
    """
    names, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    sums = np.zeros((len(names), vectors.shape[1]))
    np.add.at(sums, cluster, vectors)
    pairs = sizes * (sizes.sum() - sizes)
    apart = pairs - (sums * (sums.sum(axis=0) - sums)).sum(axis=1)
    mean = apart.sum() / pairs.sum()
    pull = 2 * (apart - pairs * mean) * sizes.sum() / pairs.sum()
    return pd.DataFrame({"cluster": names, "count": sizes, "total": sizes * mean + pull})
