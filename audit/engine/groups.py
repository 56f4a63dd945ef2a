"""The one way to group documents: by a field's values, by term group, or by side of a comparison."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure
from ccaudit_audit.engine.partials import Sum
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

    def label(self, table: pa.Table, column: str) -> pa.Table:
        """From a row for each document, a row for each document and group."""
        return table.take(self.rows).append_column(column, self.names)


class Grouped(Measure):
    """A measure of each group apart: its tables get the column `by`, unless summed without it."""

    by: ClassVar[str]

    @abstractmethod
    def groups(self, batch: Batch) -> Groups | str:
        """The groups of the included documents, or the name of the one group that holds them all."""

    @abstractmethod
    def observe_documents(self, batch: Batch) -> Mapping[str, pa.Table]:
        """As `observe`. Unless one group holds the whole batch, each table has a row for each document."""

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        groups, tables = self.groups(batch), dict(self.observe_documents(batch))
        for name, rule in self.partials.items():
            if not isinstance(rule, Sum) or self.by in rule.keys:
                own = (
                    groups if isinstance(groups, Groups) else Groups.of(pa.repeat(groups, len(tables[name])))
                )
                tables[name] = own.label(tables[name], self.by)
        return tables
