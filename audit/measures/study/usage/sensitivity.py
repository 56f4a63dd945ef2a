"""Each question's answer, beside the estimates by another lexicon, kind of date and set of filters."""

from collections.abc import Iterator
from math import hypot
from typing import Any

import pandas as pd

from ccaudit_audit.engine import Row, records
from ccaudit_audit.measures.study.collected import TARGET

QUESTIONS = ("frequency", "sentiment", "intensity", "breadth")
_QUESTION_OF = {"valence": "sentiment", "score": "sentiment", "arousal": "intensity"}
NOTHING, LEXICON, DATE, FILTERS = "nothing", "lexicon", "date", "filters"
"""What a row changes of the answer's choices."""
_COLUMNS = ["unit", "question", "changed", "lexicon", "dimension", "dated_by", "first_year", "last_year"]
_COLUMNS += ["documents", "mean", "shift", "low", "high", "adjusted_p_value", "finding", "disagrees"]
_COLUMNS += ["lowest_rating", "highest_rating"]


def best_first(slopes: pd.DataFrame) -> pd.DataFrame:
    """The targets' rows with their `question`: the surest finding first, then those that rate most words."""
    rows = slopes[slopes["role"] == TARGET]
    rows = rows.assign(
        question=rows["dimension"].replace(_QUESTION_OF),
        surest=rows["adjusted_p_value"].where(rows["finding"]),
        untested=rows["p_value"].isna(),
    )
    return rows[rows["question"].isin(QUESTIONS)].sort_values(
        ["surest", "untested", "rated_words"], ascending=[True, True, False], kind="stable"
    )


def sensitivity_table(slopes: pd.DataFrame, unfiltered: pd.DataFrame, lead: str) -> pd.DataFrame:
    """`unfiltered` has the slopes of the pages before any filter, by the leading date."""
    ranked, rows = best_first(slopes), []
    for unit, question in ranked.sort_index()[["unit", "question"]].drop_duplicates().itertuples(index=False):
        if own := records(ranked, unit=unit, question=question, dated_by=lead):
            rows.append(own[0] | {"changed": NOTHING, "disagrees": False})
            rows += [
                other | {"question": question, "changed": changed, "disagrees": disagree(own[0], other)}
                for changed, other in _others(own, slopes, unfiltered)
            ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype(
        dict.fromkeys(("adjusted_p_value", "shift", "low", "high"), float)
    )


def _others(own: list[Any], slopes: pd.DataFrame, unfiltered: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    same = {name: own[0][name] for name in ("unit", "lexicon", "dimension")}
    yield from ((LEXICON, row) for row in own[1:])
    yield from ((DATE, row) for row in records(slopes, **same) if row["dated_by"] != own[0]["dated_by"])
    yield from ((FILTERS, row | {"finding": False}) for row in records(unfiltered, **same))


def disagree(one: Row, other: Row) -> bool:
    """They lie further apart than chance allows, and one is under half of the other or has the other sign.

    Ratings are compared in standard deviations of their lexicons. Estimates from the same pages err alike,
    so taking them for independent is cautious.
    """
    if one["low"] is None or other["low"] is None:
        return False
    with_spreads = [(row, row.get("rating_spread") or 1) for row in (one, other)]
    first, second = (row["shift"] / spread for row, spread in with_spreads)
    reaches = ((row["high"] - row["shift"]) / spread for row, spread in with_spreads)
    return bool(abs(first - second) > max(hypot(*reaches), abs(first) / 2, abs(second) / 2))
