"""A population's share, from a simple random sample of pages in each of its strata."""

import numpy as np

from ccaudit_audit.stats.intervals import Estimate, wilson
from ccaudit_core.text.arrays import Floats, Ints


def stratified_share(
    values: Floats, strata: Ints, populations: Floats, site_groups: Ints, min_sites: int
) -> Estimate:
    """`values` (from 0 to 1), `strata` and `site_groups` have an entry for each page. No stratum is empty.

    Wilson's interval at the effective sample size. Only differences within a stratum add to the variance, and
    only for the part of it that was not read. The pages of one site are taken together.
    """
    sizes, hits = np.bincount(strata), np.bincount(strata, values)
    weights, unread = populations / populations.sum(), np.maximum(1 - sizes / populations, 0)
    value = float(populations @ (hits / sizes) / populations.sum())
    if not unread.any() or len(np.unique(site_groups)) < min_sites:
        return Estimate(value)
    spreads = weights**2 * unread / sizes
    effective = 1 / spreads.sum()
    if 0 < value < 1:
        residuals = (values - (hits / sizes)[strata]) * np.sqrt(spreads / np.maximum(sizes - 1, 1))[strata]
        # A few pages that all agree do not show that their whole stratum does.
        shrunk = (hits + value) / (sizes + 1)
        variance = max((np.bincount(site_groups, residuals) ** 2).sum(), spreads @ (shrunk * (1 - shrunk)))
        effective = value * (1 - value) / variance
    return Estimate(value, *wilson(value, float(effective)))
