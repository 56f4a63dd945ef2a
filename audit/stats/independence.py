"""Whether documents are known to be independent, or only assumed to be.

Chunks of one book resemble each other, as the pages of one site do. Where nothing says which belong together,
a test would take each for a new witness, and find differences that are not there.
"""

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine import table_of
from ccaudit_core.fields import OwnField
from ccaudit_core.readers.shards import Corpus
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import SITE_GROUPS, Documents, per_batch

MAX_SHARE_ALONE = 0.1
POOL = SITE_GROUPS
"""Where fewer stand alone, a test puts them all in this last site group: they may be of one book."""
MAX_FIELDS_TRIED = 10


@per_batch
def stands_alone(documents: Documents) -> Mask:
    """The documents that have no site or other source."""
    return np.array([source is None for source in documents.sources], np.bool_)


def count_alone(documents: Documents, rows: Ints) -> pa.Table:
    """For a partial result that is summed: the documents among these rows, and those that stand alone."""
    used = np.unique(rows)
    return table_of(alone=stands_alone(documents)[used].sum(), documents=len(used))


def telling_field(corpus: Corpus) -> str | None:
    """What `--source-field` could name if each document does stand alone: a field that tells them apart."""
    text = next((file.text_field for file in corpus.files if file.text_field), None)
    for name in [name for name in corpus.fields if name != text][:MAX_FIELDS_TRIED]:
        values = corpus.opening_values(OwnField(name)) or []
        if len(set(map(str, values))) > (1 - MAX_SHARE_ALONE) * len(values):
            return name
    return text


def is_assumed(alone: int | np.integer, documents: int | np.integer) -> bool:
    """If so, give the numbers and announce no finding."""
    return bool(alone > MAX_SHARE_ALONE * documents)


def with_pool(rows: pd.DataFrame, assumed: bool | None = None, column: str = "site_group") -> pd.DataFrame:
    """Moves the rows that are flagged `alone` to the `POOL`, unless independence is assumed.

    By default, the rows' own counts of `documents` decide that.
    """
    if assumed is None:
        assumed = is_assumed(rows["documents"][rows["alone"]].sum(), rows["documents"].sum())
    return rows if assumed else rows.assign(**{column: rows[column].mask(rows["alone"], POOL)})


def pool_sql(assumed: bool, column: str = "site_group") -> str:
    """The column as `with_pool` leaves it."""
    return column if assumed else f"if(alone, {POOL}, {column})"
