"""Shares measured on a sample of documents, which for a small corpus is all of it."""

import numpy as np
from numpy.typing import ArrayLike

from ccaudit_core.statistics import share

MIN_DOCUMENTS = 30
"""Below this, counts are given but nothing is ranked or called a finding."""


def sample_share(holds: ArrayLike, site_groups: ArrayLike, is_whole: bool) -> dict[str, float | None]:
    """The columns `share`, `low` and `high`, from a flag for each document. An exact one has no interval."""
    groups = np.asarray(site_groups, np.int64)
    estimate = share(np.bincount(groups, np.asarray(holds, np.float64)), np.bincount(groups))
    low, high = (None, None) if is_whole else (estimate.low, estimate.high)
    return {"share": estimate.value, "low": low, "high": high}
