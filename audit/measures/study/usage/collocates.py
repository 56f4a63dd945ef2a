"""The words that stand near each unit in each period, and those that rose and fell most.

Every site has one vote: a word's rate is its uses per mention on a site, averaged over the sites. So a
template, however many pages repeat it, weighs no more than any other site's prose.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from ccaudit_audit.engine import Merged
from ccaudit_audit.engine.disclosure import publishable_sql
from ccaudit_audit.measures.study.usage.units import Unit
from ccaudit_audit.stats.intervals import SIGNIFICANCE
from ccaudit_core.text.english import stop_words
from ccaudit_core.text.words import plain_words

MIN_SITES = 5
"""A word is ranked only if so many sites use it near the unit in one period."""
MIN_SITES_TO_COMPARE = 10
PERIODS = 4
WORDS_LISTED = 20
# Rates and ratings are added up as whole millionths, so that no sum depends on the order of the rows.
MILLION = 1_000_000
_RATES = f"""
    WITH mentioned AS (
        SELECT period, cluster, sum(mentions) AS mentions
        FROM dated_mentions JOIN periods USING (year) WHERE unit = $1 GROUP BY ALL
    ), rates AS (
        SELECT period, word, sum(uses) AS uses, sum(uses) * {MILLION} // any_value(mentions) AS rate
        FROM dated_words JOIN periods USING (year) JOIN mentioned USING (period, cluster)
        WHERE unit = $1 GROUP BY period, word, cluster
    )
    SELECT period, word, sum(uses)::BIGINT AS uses, count(*) AS sites, any_value(all_sites) AS all_sites,
        sum(rate)::DOUBLE / {MILLION} AS total, sum(rate * rate)::DOUBLE / {MILLION**2} AS squares
    FROM rates JOIN (SELECT period, count(*) AS all_sites FROM mentioned GROUP BY ALL) USING (period)
    GROUP BY period, word QUALIFY max(count(*)) OVER (PARTITION BY word) >= {MIN_SITES} ORDER BY ALL"""
_SITES_BY_YEAR = """
    SELECT year, count(DISTINCT cluster) AS sites FROM dated_mentions
    WHERE unit = ? GROUP BY ALL ORDER BY ALL"""
_COLLOCATE_COLUMNS = ["unit", "period", "first_year", "last_year", "word", "uses", "rate"]
_CHANGE_COLUMNS = ["unit", "word", "earlier", "later", "earlier_rate", "later_rate", "change", "low", "high"]
_CHANGE_COLUMNS += ["p_value"]


def collocate_tables(merged: Merged, units: Sequence[Unit]) -> dict[str, pd.DataFrame]:
    """Reads the views `dated_mentions`, `dated_words` and `holders`. Rates are per 100 mentions."""
    vocabulary = merged.query("SELECT DISTINCT word FROM dated_words")["word"]
    content = {word for word in vocabulary if len(word) > 2 and "'" not in word} - stop_words()
    public = set(merged.query(f"SELECT word FROM holders WHERE {publishable_sql('first_')}")["word"])
    content = {word for word in content if all(part in public for part in plain_words(word) if part[1:])}
    collocates, changes = [], []
    for number, unit in enumerate(units):
        years = merged.query(_SITES_BY_YEAR, number)
        if years.empty:
            continue
        quarters, halves = (_periods(years, count) for count in (PERIODS, 2))
        commonest = _commonest(_rates(merged, number, quarters, content))
        collocates += commonest.assign(unit=unit.name).to_dict("records")
        if halves["period"].nunique() == 2:
            changed = _changes(_rates(merged, number, halves, content), halves)
            changes += changed.assign(unit=unit.name).to_dict("records")
    return {
        "usage_collocates": pd.DataFrame(collocates, columns=_COLLOCATE_COLUMNS),
        "usage_changes": pd.DataFrame(changes, columns=_CHANGE_COLUMNS),
    }


def _periods(years: pd.DataFrame, count: int) -> pd.DataFrame:
    """Cuts the years into runs that have about as many sites as each other."""
    middles = (years["sites"].cumsum() - years["sites"] / 2) / years["sites"].sum()
    runs = years["year"].groupby((middles * count).astype(int))
    periods = years[["year"]].assign(first_year=runs.transform("min"), last_year=runs.transform("max"))
    names = zip(periods["first_year"], periods["last_year"], strict=True)
    periods["period"] = [str(first) if first == last else f"{first}–{last}" for first, last in names]
    return periods


def _rates(merged: Merged, unit: int, periods: pd.DataFrame, wanted: set[str]) -> pd.DataFrame:
    merged.connection.register("periods", periods[["year", "period"]])
    rates = merged.query(_RATES, unit)
    return rates[rates["word"].isin(wanted)].merge(periods.drop(columns="year").drop_duplicates())


def _commonest(rates: pd.DataFrame) -> pd.DataFrame:
    named = rates.assign(rate=100 * rates["total"] / rates["all_sites"])[rates["sites"] >= MIN_SITES]
    ranked = named.sort_values(["first_year", "rate", "word"], ascending=[True, False, True])
    return ranked.groupby("period").head(WORDS_LISTED)


def _changes(rates: pd.DataFrame, halves: pd.DataFrame) -> pd.DataFrame:
    """A t-test between the sites of the two halves, most certain change first."""
    names = list(halves["period"].unique())
    sites = rates.groupby("period")["all_sites"].first().reindex(names, fill_value=0).to_numpy()
    if sites.min() < MIN_SITES_TO_COMPARE:
        return pd.DataFrame()
    totals, squares = (
        rates.pivot(index="word", columns="period", values=column)[names].fillna(0)
        for column in ("total", "squares")
    )
    means = totals / sites
    apart = ((squares - totals * means) / (sites - 1) / sites).sum(axis=1)
    overall = (squares.sum(axis=1) - totals.sum(axis=1) ** 2 / sites.sum()) / (sites.sum() - 1)
    pooled = overall * (1 / sites).sum()
    # Either variance alone is too small for a rare word when one half has far fewer sites than the other.
    error = np.sqrt(np.maximum(apart, pooled).clip(lower=1e-12))
    change, freedom = means[names[1]] - means[names[0]], sites.min() - 1
    margin = special.stdtrit(freedom, 1 - SIGNIFICANCE / 2) * error
    per_mention = {"earlier_rate": means[names[0]], "later_rate": means[names[1]], "change": change}
    table = 100 * pd.DataFrame(per_mention | {"low": change - margin, "high": change + margin})
    table["p_value"] = 2 * special.stdtr(freedom, -change.abs() / error)
    return table.reset_index().assign(earlier=names[0], later=names[1]).sort_values(["p_value", "word"])
