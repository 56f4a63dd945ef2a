"""What is followed over the years, for one kind of date: frequency, each lexicon's ratings, and breadth.

Each gives every unit a series of the rows that `lines` takes, so that one code tests and tabulates them all.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ccaudit_audit.engine import Merged
from ccaudit_audit.measures.included.sentiment.lexicons import Lexicon
from ccaudit_audit.measures.study.collected import BASELINE, TARGET
from ccaudit_audit.measures.study.usage.collocates import MILLION
from ccaudit_audit.measures.study.usage.lines import change_in_level, change_in_rate, mean_of
from ccaudit_audit.measures.study.usage.units import Unit
from ccaudit_audit.stats.intervals import Estimate
from ccaudit_audit.stats.shares import columns

FREQUENCY, BREADTH = "frequency", "breadth"
_RATED = f"""
    SELECT unit, year, cluster, sum(count)::BIGINT AS count, sum(total)::DOUBLE / {MILLION} AS total
    FROM dated_ratings WHERE scale = ? AND count > 0 GROUP BY ALL ORDER BY ALL"""
_RATES = f"""
    SELECT year, cluster, count, coalesce(mentions, 0)::DOUBLE * {MILLION} AS total
    FROM (SELECT year, cluster, sum(words)::BIGINT AS count FROM dated_sizes GROUP BY ALL)
    LEFT JOIN (
        SELECT year, cluster, sum(mentions) AS mentions FROM dated_mentions WHERE unit = ? GROUP BY ALL
    ) USING (year, cluster) WHERE count > 0 ORDER BY ALL"""
_MENTIONS = """
    SELECT year, sum(mentions)::BIGINT AS mentions, sum(words)::BIGINT AS words,
        sum(documents)::BIGINT AS documents
    FROM dated_mentions WHERE unit = ? GROUP BY ALL ORDER BY ALL"""


@dataclass(frozen=True)
class Scale:
    lexicon: str
    """For breadth, the encoder."""
    dimension: str
    series: Mapping[Unit, pd.DataFrame]
    ratings: Sequence[float] = field(default=(), repr=False)
    """All that its lexicon gives."""
    change: Callable[..., Estimate] = change_in_level

    def named(self, unit: Unit) -> dict[str, Any]:
        return {"unit": unit.name, "lexicon": self.lexicon, "dimension": self.dimension, "role": unit.role}


def frequency_scale(merged: Merged, units: Sequence[Unit]) -> Scale:
    series = {unit: merged.query(_RATES, number) for number, unit in enumerate(units)}
    return Scale("", FREQUENCY, series, change=change_in_rate)


def rated_scales(merged: Merged, units: Sequence[Unit], lexicons: Sequence[Lexicon]) -> Iterator[Scale]:
    for place, (lexicon, name) in enumerate((each, name) for each in lexicons for name in each.dimensions):
        rated = merged.query(_RATED, place)
        series = {unit: rated[rated["unit"] == number] for number, unit in enumerate(units)}
        yield Scale(lexicon.name, name, series, list(lexicon.dimensions[name].values()))


def scale_tables(
    merged: Merged, units: Sequence[Unit], scales: Sequence[Scale], period: int
) -> dict[str, pd.DataFrame]:
    """Reads the view `dated_mentions`. `usage_slopes` has every scale here, frequency among them."""
    mentions = {unit: merged.query(_MENTIONS, number) for number, unit in enumerate(units)}
    span = merged.row("SELECT min(year), max(year) FROM dated_sizes")
    slopes, periods, rated, rates = [], [], [], []
    for scale, unit in ((scale, unit) for scale in scales for unit in units if len(mentions[unit])):
        named, rows = scale.named(unit), scale.series[unit]
        slopes.append(named | _line(scale, unit, mentions[unit], period))
        is_rate = scale.dimension == FREQUENCY
        periods += [named | row for row in _periods(rows, period, span, is_exact=is_rate)]
        if scale.ratings:
            rated += [named | row for row in _rated_years(rows, mentions[unit])]
        if is_rate:
            rates += [{"unit": unit.name, "role": unit.role} | row for row in _yearly_rates(rows)]
    named_by = ["unit", "lexicon", "dimension", "role"]
    return {
        "usage_frequency": pd.DataFrame(
            rates, columns=["unit", "role", "year", "mentions", "words", "per_million"]
        ),
        "usage_sentiment": pd.DataFrame(rated),
        "usage_periods": pd.DataFrame(
            periods, columns=[*named_by, "year", "last_year", "count", "mean", "low", "high"]
        ),
        "usage_slopes": pd.DataFrame(slopes),
    }


def _yearly_rates(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for year, words, total in rows.groupby("year")[["count", "total"]].sum().itertuples():
        yield {"year": year, "mentions": round(total / MILLION), "words": words, "per_million": total / words}


def _rated_years(rated: pd.DataFrame, years: pd.DataFrame) -> Iterator[dict[str, Any]]:
    by_year = dict(iter(rated.groupby("year")))
    for year, mentions, words in years[["year", "mentions", "words"]].to_numpy().tolist():
        rows = by_year.get(year, rated[:0])
        sizes = {"words": words, "rated_words": int(rows["count"].sum())}
        yield {"year": year, "mentions": mentions, **columns("mean", mean_of(rows), ""), **sizes}


def _periods(rows: pd.DataFrame, years: int, span: Sequence[int], is_exact: bool) -> Iterator[dict[str, Any]]:
    for number, own in rows.groupby(rows["year"] // years):
        mean, first = mean_of(own.groupby("cluster")[["count", "total"]].sum()), int(number * years)
        ends = {"year": max(first, span[0]), "last_year": min(first + years - 1, span[1])}
        estimate = Estimate(mean.value) if is_exact else mean
        yield ends | {"count": int(own["count"].sum())} | columns("mean", estimate, "")


def _line(scale: Scale, unit: Unit, mentions: pd.DataFrame, period: int) -> dict[str, Any]:
    """`shift` is what is tested: a target's slope less the baselines', or its slope where there are none."""
    own = scale.series[unit]
    baselines = [rows for other, rows in scale.series.items() if other.role == BASELINE]
    if scale.dimension == BREADTH and len(own):  # Thin periods at either end have none.
        mentions = mentions[(mentions["year"] // period).between(*own["year"].agg(["min", "max"]) // period)]
    years = (own if scale.dimension == FREQUENCY else mentions)["year"]  # No mention is a rate too.
    slope, words, count = scale.change([own]), int(mentions["words"].sum()), int(own["count"].sum())
    row = {
        "first_year": int(years.min()),
        "last_year": int(years.max()),
        "mentions": int(mentions["mentions"].sum()),
        "documents": int(mentions["documents"].sum()),
        "mean": own["total"].sum() / count if count else None,
        **columns("slope", slope),
    }
    drift = shift = Estimate(None)
    if unit.role == TARGET:
        drift, shift = scale.change(baselines), scale.change([own], baselines) if baselines else slope
    row |= columns("baseline_slope", drift) | columns("shift", shift, "") | {"p_value": shift.p_value}
    if scale.ratings:
        row |= {"words": words, "rated_words": count, "coverage": count / words if words else None}
        row |= {"lowest_rating": min(scale.ratings), "highest_rating": max(scale.ratings)}
        row["rating_spread"] = float(np.std(scale.ratings))
    return row
