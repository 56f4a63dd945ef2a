"""Intervals for removal rates, where only a sample of the corpus was judged."""

import pandas as pd

from ccaudit_audit.stats.intervals import share_drawn_singly


def with_intervals(table: pd.DataFrame, removed: str) -> pd.DataFrame:
    """Adds `low` and `high`, for the column `removed` as a share of `judged`."""
    limits = [share_drawn_singly(*counts)[1:3] for counts in table[[removed, "judged"]].to_numpy().tolist()]
    return table.join(pd.DataFrame(limits, table.index, ["low", "high"], "float64"))
