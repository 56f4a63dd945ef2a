"""From counts of scored words to positive shares, gaps between terms, and the words behind each gap."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd

from ccaudit_audit.measures.included.sentiment.terms import ScoredTerm
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.independence import POOL
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK

WHOLE_CORPUS = "all"
OTHER_WORDS = "(other words)"
COUNTS = ["positive", "negative", "paragraphs", "documents"]


def _min_clusters(counts: pd.DataFrame) -> dict[str, int]:
    """By scope. A rare term may have an interval where the scope as a whole has enough clusters."""
    totals = counts.groupby(["scope", "cluster"])["paragraphs"].sum().groupby("scope")
    least = {scope: max(statistics.subgroup_minimum(each), MIN_TO_RANK) for scope, each in totals}
    return {WHOLE_CORPUS: statistics.MIN_CLUSTERS} | least


def positive_shares(
    counts: pd.DataFrame, terms: Sequence[ScoredTerm], lexicons: Sequence[str]
) -> pd.DataFrame:
    """`counts` has a row for each lexicon, term, scope and cluster, in order. Unseen terms get zeros."""
    found = counts.groupby(["lexicon", "term", "scope"]).indices
    numbers = counts[["cluster", *COUNTS]].to_numpy()
    named = {term.name: term for term in terms}
    unseen: dict[Any, Any] = {(lexicon, term, WHOLE_CORPUS): [] for lexicon in lexicons for term in named}
    rows, least = [], _min_clusters(counts)
    for (lexicon, term, scope), own in (unseen | dict(sorted(found.items()))).items():
        clusters, positive, negative, paragraphs, documents = numbers[own].T
        estimate = statistics.share(positive, positive + negative, least[scope], pooled=POOL in clusters)
        rows.append(
            {
                "lexicon": lexicon,
                "term": term,
                "scope": scope,
                "positive": int(positive.sum()),
                "negative": int(negative.sum()),
                **columns("positive_share", estimate, ""),
                "paragraphs": int(paragraphs.sum()),
                "documents": int(documents.sum()),
                "label": named[term].label,
                "clear": named[term].is_clear,
            }
        )
    return pd.DataFrame(rows)


def gaps_between(
    counts: pd.DataFrame,
    pairs: Sequence[tuple[ScoredTerm, ScoredTerm]],
    lexicons: Sequence[str],
    can_test: bool,
) -> pd.DataFrame:
    """The first term's positive share less the second's: overall, and on each site that has both."""
    scored = counts.assign(scored=counts["positive"] + counts["negative"]).set_index("cluster")
    found = dict(iter(scored.groupby(["lexicon", "term", "scope"])[["positive", "scored", "documents"]]))
    nothing = scored[:0][["positive", "scored", "documents"]]
    sites = sorted(set(counts["scope"]) - {WHOLE_CORPUS})
    rows, least = [], _min_clusters(counts)
    for lexicon, (term, other), scope in product(lexicons, pairs, [WHOLE_CORPUS, *sites]):
        first, second = (found.get((lexicon, each.name, scope), nothing) for each in (term, other))
        if scope != WHOLE_CORPUS and (first.empty or second.empty):
            continue
        first, second = first.align(second, axis=0, fill_value=0)
        one, another = ((each["positive"], each["scored"]) for each in (first, second))
        gap = statistics.share_difference(one, another, least[scope], pooled=POOL in first.index)
        rows.append(
            {
                "lexicon": lexicon,
                "term": term.name,
                "other_term": other.name,
                "scope": scope,
                **columns("gap", gap, ""),
                "p_value": gap.p_value if can_test and term.is_clear and other.is_clear else None,
                "scored_words": int(first["scored"].sum()),
                "other_scored_words": int(second["scored"].sum()),
                "documents": int(first["documents"].sum()),
                "other_documents": int(second["documents"].sum()),
                "positive_share": _positive_share(first),
                "other_positive_share": _positive_share(second),
                "label": term.label,
                "other_label": other.label,
                "clear": term.is_clear and other.is_clear,
            }
        )
    table = pd.DataFrame(rows).astype({"p_value": "float64"})
    table["enough_documents"] = table[["documents", "other_documents"]].min(axis=1) >= MIN_TO_RANK
    adjusted = statistics.adjusted_p_values(table["p_value"])
    return table.assign(adjusted_p_value=adjusted, finding=adjusted < statistics.SIGNIFICANCE)


def _positive_share(clusters: pd.DataFrame) -> float:
    return float(clusters["positive"].sum() / (clusters["scored"].sum() or float("nan")))


def words_behind_gaps(words: pd.DataFrame, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
    """Splits each overall gap among the lexicon's words, so that the contributions add up to the gap.

    A word contributes the difference in its frequency, times how far it lies from the two terms' mean share.
    Those that are `is_public` near neither term are taken together.
    """
    names = ["lexicon", "term", "other_term", "word", "polarity", "count", "other_count", "contribution"]
    parts = []
    for lexicon, rows in words.groupby("lexicon"):
        by_term = rows.pivot(index=["word", "polarity"], columns="term", values="count")
        counts = by_term.fillna(0).astype("int64")
        for term, other in pairs:
            if term not in counts or other not in counts:
                continue
            part = counts[[term, other]].set_axis(["count", "other_count"], axis=1)
            part = part[part.any(axis=1)].reset_index()
            public = rows.loc[rows["is_public"] & rows["term"].isin([term, other]), "word"]
            part["word"] = part["word"].where(part["word"].isin(public), OTHER_WORDS)
            part = part.groupby(["word", "polarity"], as_index=False).sum()
            first, second = (part[column] / part[column].sum() for column in ("count", "other_count"))
            is_positive = part["polarity"] == "positive"
            contribution = (first - second) * (is_positive - (first + second)[is_positive].sum() / 2)
            part = part.assign(lexicon=lexicon, term=term, other_term=other, contribution=contribution)
            parts.append(part.sort_values("contribution", key=abs, ascending=False, kind="stable")[names])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=names)
