"""A line through each series of yearly rates, and how far its sign depends on the way of counting."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ccaudit_audit.measures.study.collected import TARGET
from ccaudit_audit.measures.study.trend.rates import BASELINE_HITS, HITS, TOKENS, Z
from ccaudit_audit.stats.intervals import SIGNIFICANCE, adjusted_p_values
from ccaudit_core.filters.study import CANDIDATE

MIN_YEARS = 3
MIN_YEARS_FOR_CHECKS = 6
MIN_HITS = 30
"""Over all years. A line through fewer is given, but nothing is concluded from it."""
CHOICES = ["stage", "denominator", "capped", "counted"]
_SERIES = ["unit", "counted", "denominator"]
_RELATIVE = {"relative_slope": "slope_per_year", "low": "low", "high": "high"}
ALL_YEARS, FALLBACK = "all", "fallback"


class Line(NamedTuple):
    """None where there are too few years, or no scatter to judge by."""

    mean_rate: float | None = None
    slope_per_year: float | None = None
    fitted_change: float | None = None
    """From the first year to the last, as a share of the first. None if the line comes near zero."""
    slope_se: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    durbin_watson: float | None = None
    ar1_slope_per_year: float | None = None
    ar1_p_value: float | None = None
    quadratic_p_value: float | None = None


def fit_line(years: ArrayLike, rates: ArrayLike) -> Line:
    """Least squares, with checks for errors that follow each other and for a bend. Years are in order."""
    from statsmodels.regression.linear_model import GLSAR, OLS
    from statsmodels.stats.stattools import durbin_watson

    x, y = np.asarray(years, np.float64), np.asarray(rates, np.float64)
    if len(x) < MIN_YEARS:
        return Line()
    powers = np.vander(x - x.mean(), 3, increasing=True)
    fit = OLS(y, powers[:, :2]).fit()
    first, last = fit.fittedvalues[[0, -1]]
    rounding = 1e-9 * np.abs(y).max()
    slope = float(fit.params[1]) if abs(last - first) > rounding else 0.0
    # A start that could as well be zero would give a change of thousands of per cent.
    start_error = np.sqrt(powers[0, :2] @ fit.cov_params() @ powers[0, :2])
    is_positive = first > max(rounding, Z * start_error) and last > -rounding
    line = Line(float(y.mean()), slope, float(slope * np.ptp(x) / first) if is_positive else None)
    if np.abs(fit.resid).max() <= rounding:
        return line
    low, high = fit.conf_int(SIGNIFICANCE)[1].tolist()
    line = line._replace(slope_se=float(fit.bse[1]), low=low, high=high, p_value=float(fit.pvalues[1]))
    if len(x) < MIN_YEARS_FOR_CHECKS or np.ptp(np.diff(x)) > 0:  # The checks need evenly spaced years.
        return line
    autoregressive = GLSAR(y, powers[:, :2], rho=1).iterative_fit(maxiter=10)
    return line._replace(
        durbin_watson=float(durbin_watson(fit.resid)),
        ar1_slope_per_year=float(autoregressive.params[1]),
        ar1_p_value=float(autoregressive.pvalues[1]),
        quadratic_p_value=float(OLS(y, powers).fit().pvalues[2]),
    )


def fit_slopes(series: pd.DataFrame, fallback: Mapping[str, int] | None) -> pd.DataFrame:
    """A line for every series. Only the primary ones are tested, so only they can be findings."""
    windows = {ALL_YEARS: series}
    if fallback:
        within = series[series["year"].between(fallback["first_year"], fallback["last_year"])]
        if MIN_YEARS <= within["year"].nunique() < series["year"].nunique():
            windows[FALLBACK] = within
    slopes = pd.DataFrame([row for name, rows in windows.items() for row in _lines(rows, name)])
    slopes = slopes.astype(dict.fromkeys(Line._fields, float) | {"first_year": "Int64", "last_year": "Int64"})
    slopes["primary"] = slopes.eval(
        f"window == '{ALL_YEARS}' and stage == 'validated' and not capped and counted == '{HITS}'"
    ) & slopes["denominator"].isin([TOKENS, BASELINE_HITS])
    slopes["too_few"] = (slopes["hits"] < MIN_HITS) | slopes["slope_per_year"].isna()
    is_tested = slopes["primary"] & ~slopes["too_few"]
    slopes["adjusted_p_value"] = adjusted_p_values(slopes["p_value"].where(is_tested))
    slopes["finding"] = slopes["adjusted_p_value"] < SIGNIFICANCE
    return slopes


def _lines(series: pd.DataFrame, window: str) -> Iterator[dict[str, Any]]:
    names = ["unit", "role", *CHOICES]
    for values, rows in series.groupby(names, sort=False):
        known = rows.dropna(subset="rate")
        yield {
            **dict(zip(names, values, strict=True)),
            "window": window,
            "first_year": known["year"].min(),
            "last_year": known["year"].max(),
            "years": len(known),
            "hits": int(known["hits"].sum()),
            **fit_line(known["year"], known["rate"])._asdict(),
        }


def _comparable(slopes: pd.DataFrame) -> pd.DataFrame:
    """The lines that differ only in the way of counting."""
    return slopes.query(f"window == '{ALL_YEARS}' and denominator != '{BASELINE_HITS}' and not too_few")


def relative_slopes(slopes: pd.DataFrame) -> list[dict[Any, Any]]:
    """Each slope as a share of its mean rate, which puts all ways of counting on one scale."""
    lines = _comparable(slopes).query("mean_rate > 0")
    relative = lines[["slope_per_year", "low", "high"]].div(lines["mean_rate"], axis=0)
    return list(lines[["unit", *CHOICES]].join(relative).to_dict("records"))


def changes(slopes: pd.DataFrame) -> pd.DataFrame:
    """The fitted change of each unit, thing counted and denominator, with a column for each stage and cap."""
    lines = slopes[(slopes["window"] == ALL_YEARS) & ~slopes["too_few"]]
    wide = lines[_SERIES].drop_duplicates().set_index(_SERIES)
    for stage, capped in slopes.groupby(["stage", "capped"]).groups:
        part = lines[(lines["stage"] == stage) & (lines["capped"] == capped)]
        wide[stage + "_capped" * capped] = part.set_index(_SERIES)["fitted_change"]
    return wide.dropna(how="all").reset_index()


def verdicts(slopes: pd.DataFrame) -> pd.DataFrame:
    """For each target, the primary line and whether it survives the filtering and the baselines.

    Only the primary line and that against the baselines are tested. Of the unfiltered one, the sign is given.
    """
    of_targets = f"window == '{ALL_YEARS}' and role == '{TARGET}' and counted == '{HITS}' and not capped"
    lines = slopes.query(of_targets).set_index("unit")
    own = lines.query(f"primary and denominator == '{TOKENS}'")
    against = lines.query(f"primary and denominator == '{BASELINE_HITS}' and not too_few")
    raw = lines.query(f"stage == '{CANDIDATE}' and denominator == '{TOKENS}' and not too_few")
    table = own[
        ["first_year", "last_year", "hits", "too_few", "fitted_change", "adjusted_p_value", "finding"]
    ]
    span = (own["last_year"] - own["first_year"]).astype(float)
    return table.assign(
        **{name: own[slope] / own["mean_rate"] for name, slope in _RELATIVE.items()},
        direction=np.sign(own["slope_per_year"]),
        # The change over all years that the interval could have told from none, as a share of the mean rate.
        margin=(own["high"] - own["low"]) / 2 * span / own["mean_rate"],
        unfiltered_direction=np.sign(raw["slope_per_year"]),
        unfiltered_change=raw["fitted_change"],
        baseline_direction=np.sign(against["slope_per_year"]),
        baseline_change=against["fitted_change"],
        baseline_finding=against["finding"].reindex(own.index, fill_value=False),
    ).reset_index()


def sensitivity(slopes: pd.DataFrame) -> pd.DataFrame:
    """For each unit, which choices can turn its slope round, with a pair of lines that shows it."""
    sides = [f"{side}_{name}" for side in ("falling", "rising") for name in (*CHOICES, "fitted_change")]
    rows = []
    for (unit, role), lines in _comparable(slopes).groupby(["unit", "role"], sort=False):
        falling, rising = lines[lines["slope_per_year"] < 0], lines[lines["slope_per_year"] > 0]
        pairs = falling.add_prefix("falling_").merge(rising.add_prefix("rising_"), how="cross")
        differs = pd.DataFrame({way: pairs[f"falling_{way}"] != pairs[f"rising_{way}"] for way in CHOICES})
        nearest = differs.sum(axis=1) == differs.sum(axis=1).min()
        row = {"unit": unit, "role": role, "series": len(lines), "sign_depends": not pairs.empty}
        row |= {"rising": len(rising), "falling": len(falling)}
        row |= {f"on_{name}": bool(differs.loc[nearest, name].any()) for name in CHOICES}
        if not pairs.empty:
            # The pair nearest to the primary series is the one that a reader will want to hear of.
            pairs["gap"] = pairs["rising_fitted_change"] - pairs["falling_fitted_change"]
            pairs["primary"] = pairs["falling_primary"] | pairs["rising_primary"]
            best = pairs[nearest].sort_values(["primary", "gap"], ascending=False, kind="stable").iloc[0]
            row |= best[sides].to_dict()
        rows.append(row)
    head = ["unit", "role", "series", "rising", "falling", "sign_depends"]
    head += [f"on_{name}" for name in CHOICES]
    flags = {"sign_depends": bool, "falling_capped": "boolean", "rising_capped": "boolean"}
    return pd.DataFrame(rows, columns=head + sides).astype(flags)
