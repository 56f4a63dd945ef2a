"""Each form's share of the mentions of its rival forms, by year, and a line through those shares."""

from collections.abc import Sequence

import pandas as pd

from ccaudit_audit.engine import Merged
from ccaudit_audit.measures.study.usage.lines import MIN_CLUSTERS_A_YEAR, change_in_level
from ccaudit_audit.measures.study.usage.units import Unit
from ccaudit_audit.stats.independence import POOL
from ccaudit_audit.stats.intervals import Estimate, share
from ccaudit_audit.stats.shares import columns

_BY_SITE = """
    SELECT year, cluster, sum(mentions)::BIGINT AS count, sum(mentions * (form = ?)::INT)::BIGINT AS total
    FROM dated_forms WHERE unit = ? GROUP BY ALL ORDER BY ALL"""
_SHARE_COLUMNS = ["unit", "form", "year", "mentions", "of_mentions", "share", "low", "high"]
_SLOPE_COLUMNS = ["unit", "form", "first_year", "last_year", "mentions", "share", "shift", "low", "high"]


def _share(rows: pd.DataFrame) -> Estimate:
    return share(rows["total"], rows["count"], MIN_CLUSTERS_A_YEAR, pooled=rows["cluster"].iloc[-1] == POOL)


def form_tables(merged: Merged, rivals: Sequence[Unit]) -> dict[str, pd.DataFrame]:
    """Reads the view `dated_forms`."""
    shares, slopes = [], []
    for number, unit in enumerate(rivals):
        for place, form in enumerate(unit.terms):
            rows = merged.query(_BY_SITE, place, number)
            if rows.empty:
                continue
            named = {"unit": unit.name, "form": form.name}
            shares += [
                named
                | {"year": year, "mentions": own["total"].sum(), "of_mentions": own["count"].sum()}
                | columns("share", _share(own), "")
                for year, own in rows.groupby("year")
            ]
            slope, mentions = change_in_level([rows]), int(rows["total"].sum())
            # Of two forms, one rises as the other falls: that is one test, not two.
            is_mirror = len(unit.terms) == 2 and place == 1
            slopes.append(
                named
                | {"first_year": rows["year"].min(), "last_year": rows["year"].max(), "mentions": mentions}
                | {"share": mentions / rows["count"].sum(), **columns("shift", slope, "")}
                | {"p_value": None if is_mirror else slope.p_value}
            )
    return {
        "usage_forms": pd.DataFrame(shares, columns=_SHARE_COLUMNS),
        "usage_form_slopes": pd.DataFrame(slopes, columns=[*_SLOPE_COLUMNS, "p_value"]),
    }
