"""Shares of documents with intervals that resample sites. `rows` have `site_group` and `documents`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ccaudit_audit.stats.independence import POOL
from ccaudit_audit.stats.intervals import Estimate, share
from ccaudit_core.text.arrays import Floats

SHARE_TYPES = {"documents": "int64", "share": "float64", "low": "float64", "high": "float64"}


def columns(name: str, estimate: Estimate, prefix: str | None = None) -> dict[str, float]:
    """An estimate as three columns of a table: `name`, and `low` and `high` after `prefix`."""
    prefix = f"{name}_" if prefix is None else prefix
    values = np.array(estimate[:3], np.float64).tolist()
    return dict(zip((name, f"{prefix}low", f"{prefix}high"), values, strict=True))


def sample_share(holds: ArrayLike, site_groups: ArrayLike, is_whole: bool) -> dict[str, float | None]:
    """The columns `share`, `low` and `high`, from a flag for each document. An exact one has no interval."""
    groups = np.asarray(site_groups, np.int64)
    estimate = share(np.bincount(groups, np.asarray(holds, np.float64)), np.bincount(groups))
    low, high = (None, None) if is_whole else (estimate.low, estimate.high)
    return {"share": estimate.value, "low": low, "high": high}


def per_site_group(rows: pd.DataFrame, chosen: ArrayLike = True) -> Floats:
    weights = rows["documents"].to_numpy(np.float64) * np.asarray(chosen, np.bool_)
    return np.bincount(rows["site_group"].to_numpy(np.int64), weights, POOL + 1).astype(np.float64)


def share_of(rows: pd.DataFrame, chosen: ArrayLike) -> dict[str, float | None]:
    """The documents in the chosen rows, and their share of all with its interval."""
    hits = per_site_group(rows, chosen)
    found = share(hits, per_site_group(rows), pooled=True)
    return {"documents": int(hits.sum()), "share": found.value, "low": found.low, "high": found.high}


def shares_table(rows: pd.DataFrame, column: str, values: list[str]) -> pd.DataFrame:
    """A row for each value, in the order given."""
    shares = [{column: value} | share_of(rows, rows[column] == value) for value in values]
    return pd.DataFrame(shares, columns=[column, *SHARE_TYPES]).astype(SHARE_TYPES)


def median_of(rows: pd.DataFrame, column: str) -> Estimate:
    """The lower median, from one row a document. Woodruff's interval: that of a share, read backwards."""
    values = rows[column].to_numpy(np.float64)
    if not len(values):
        return Estimate(None)

    def quantile(part: float) -> float:
        return float(np.quantile(values, np.clip(part, 0, 1), method="inverted_cdf"))

    # Ranks, so that many documents with the median's own value still split in half.
    lower_half = np.argsort(np.argsort(values, kind="stable")) < len(values) / 2
    half = share(per_site_group(rows, lower_half), per_site_group(rows))
    if half.low is None or half.high is None:
        return Estimate(quantile(0.5))
    reach = (half.high - half.low) / 2
    return Estimate(quantile(0.5), quantile(0.5 - reach), quantile(0.5 + reach))
