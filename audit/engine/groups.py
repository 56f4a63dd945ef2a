"""The one way to group documents: by a field's values, or by term group."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ccaudit_core.text.arrays import Ints, Mask


@dataclass(frozen=True)
class Groups:
    """Pairs of a document's row and a group's name. A document can be in several groups, or in none."""

    rows: Ints
    names: pa.Array
    documents: int

    @classmethod
    def of(cls, values: pa.Array) -> "Groups":
        """From each document's group, or its list of groups."""
        if pa.types.is_list(values.type):
            return cls(pc.list_parent_indices(values).to_numpy(), values.flatten(), len(values))
        return cls(np.arange(len(values)), values, len(values))

    @classmethod
    def of_masks(cls, masks: Mapping[str, Mask]) -> "Groups":
        groups, rows = np.nonzero(held := np.array(list(masks.values())))
        return cls(rows, pa.array(list(masks)).take(groups), held.shape[1])

    def holding(self, name: str) -> Mask:
        """Which documents are in this group."""
        holding = np.zeros(self.documents, np.bool_)
        holding[pa.array(self.rows).filter(pc.equal(self.names, name))] = True
        return holding

    @property
    def lists(self) -> pa.Array:
        """Each document's groups. The pairs must be in the order of the rows."""
        starts = np.searchsorted(self.rows, np.arange(self.documents + 1))
        return pa.ListArray.from_arrays(starts.astype(np.int32), self.names)

    def label(self, table: pa.Table, column: str) -> pa.Table:
        """From a row for each document, a row for each document and group."""
        return table.take(self.rows).append_column(column, self.names)
