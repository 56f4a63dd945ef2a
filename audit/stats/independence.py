"""Whether documents are known to be independent, or only assumed to be.

Chunks of one book resemble each other, as the pages of one site do. Where nothing says which belong together,
a test would take each for a new witness, and find differences that are not there.
"""

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine import table_of
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents

MAX_SHARE_ALONE = 0.1


def stands_alone(documents: Documents) -> Mask:
    """The documents that have no site or other source."""
    return np.array([source is None for source in documents.sources], np.bool_)


def count_alone(documents: Documents, rows: Ints) -> pa.Table:
    """For a partial result that is summed: the documents among these rows, and those that stand alone."""
    used = np.unique(rows)
    return table_of(alone=stands_alone(documents)[used].sum(), documents=len(used))


def is_assumed(alone: int | np.integer, documents: int | np.integer) -> bool:
    """If so, give the numbers and announce no finding."""
    return bool(alone > MAX_SHARE_ALONE * documents)
