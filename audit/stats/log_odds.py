"""The words that set two texts apart, by weighted log-odds (Monroe, Colaresi and Quinn, 2008)."""

import pandas as pd

from ccaudit_audit.engine import Merged
from ccaudit_audit.engine.disclosure import BITS, publishable_sql

WORDS_PER_SIDE = 100
MIN_SITES = 5
# The Dirichlet prior is both sides' counts together, which keeps a word that one side lacks in the ranking.
_QUERY = """
    WITH sizes AS (SELECT sum(first) AS first_size, sum(second) AS second_size FROM {table}),
    smoothed AS (
        SELECT *, 2 * first + second AS one, first + 2 * second AS other FROM {table}, sizes
        WHERE first_size > 0 AND second_size > 0 AND first + second < first_size + second_size
    ),
    scored AS (
        SELECT *, ln(one / (2 * first_size + second_size - one))
                  - ln(other / (first_size + 2 * second_size - other)) AS log_odds,
               log_odds / sqrt(1 / one + 1 / other) AS z
        FROM smoothed
    )
    (SELECT 'first' AS side, {columns} FROM scored WHERE z > 0 AND {first_public}
     ORDER BY z DESC, word LIMIT {limit})
    UNION ALL
    (SELECT 'second' AS side, {columns} FROM scored WHERE z < 0 AND {second_public}
     ORDER BY z, word LIMIT {limit})
"""
_COLUMNS = (
    "word, first, second, 1e6 * first / first_size AS first_per_million, "
    "1e6 * second / second_size AS second_per_million, log_odds, z"
)


def _is_listed(side: str) -> str:
    """A word that one site repeats would say nothing of its side."""
    sources, unsourced, texts = (f"bit_count({side}_{name})::INT" for name in BITS)
    is_spread = f"least({sources} + {unsourced}, {texts}) >= {MIN_SITES}"
    return f"{is_spread} AND {publishable_sql('first_', 'second_')}"


def distinctive_words(merged: Merged, table: str, first: str, second: str) -> pd.DataFrame:
    """The strongest words of each side of a stored `WordTotals` table. `z` is positive for the first side."""
    conditions = {f"{side}_public": _is_listed(side) for side in ("first", "second")}
    query = _QUERY.format(table=table, columns=_COLUMNS, limit=WORDS_PER_SIDE, **conditions)
    words = merged.query(f"SELECT * FROM ({query}) ORDER BY side, abs(z) DESC, word")
    names = {"first": first, "second": second}
    headings = names | {f"{side}_per_million": f"{name}_per_million" for side, name in names.items()}
    return words.assign(side=words["side"].replace(names)).rename(columns=headings)
