"""Yearly rates with intervals that resample WET files, and straight lines through them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ccaudit_audit.stats.intervals import MIN_CLUSTERS, SIGNIFICANCE, Estimate, jackknife
from ccaudit_core.text.arrays import Floats

MIN_YEARS = 3
MIN_YEARS_FOR_CHECKS = 6
_Z = 1.959964

Exposure = Callable[[Floats], Floats]
"""From rows of totals, what hits are divided by."""


def rate(hits: ArrayLike, counts: ArrayLike, exposure: Exposure) -> Estimate:
    """Hits over their exposure, from the hits and a row of other counts for each file.

    The jackknife's margin, never less than that of independent hits, is put into the score interval of a
    count. So the limits are skewed as a small count's are, and the lower one is never negative.
    """
    rows = np.column_stack((hits, counts)).astype(np.float64)
    value, _, high, _ = jackknife(lambda sums: sums[:, 0] / exposure(sums[:, 1:]), rows)
    if value is None or np.count_nonzero(rows.any(axis=1)) < MIN_CLUSTERS:
        return Estimate(value)
    if value == 0:
        return Estimate(0.0, 0.0, _Z**2 / float(exposure(rows[:, 1:].sum(axis=0, keepdims=True))[0]))
    if high is None:
        return Estimate(value)
    margin = max(high / value - 1, _Z / np.sqrt(rows[:, 0].sum()))
    factor = float(1 + margin**2 / 2 + margin * np.sqrt(1 + margin**2 / 4))
    return Estimate(value, value / factor, value * factor)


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
    is_positive = first > max(rounding, _Z * start_error) and last > -rounding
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
