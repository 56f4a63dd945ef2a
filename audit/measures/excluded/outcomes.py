"""How many pages met each combination of verdicts. Every count of removals follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.partials import Sum
from ccaudit_core.text.arrays import Ints, Mask

OUTCOMES = Sum("verdicts")
_NOT_JUDGED, _REMOVED = ord("0"), ord("2")


def count_outcomes(batch: Batch, reasons: Sequence[str]) -> pa.Table:
    """Rows for `OUTCOMES`, keyed by a digit for each rule: 0 not judged, 1 kept, 2 removed."""
    rules = [batch.verdicts[reason] for reason in reasons]
    digits = np.column_stack([_NOT_JUDGED + rule.judged + rule.removed for rule in rules]).astype(np.uint8)
    verdicts, documents = np.unique(digits.view(f"S{len(rules)}"), return_counts=True)
    return pa.table({"verdicts": pa.array(verdicts.tolist(), pa.binary()), "documents": documents})


@dataclass(frozen=True)
class Outcomes:
    """A row for each combination and a column for each rule."""

    judged: Mask
    removed: Mask
    documents: Ints

    @classmethod
    def of(cls, merged: pd.DataFrame, rules: int) -> "Outcomes":
        digits = np.frombuffer(b"".join(merged["verdicts"]), np.uint8).reshape(-1, rules)
        return cls(digits != _NOT_JUDGED, digits == _REMOVED, merged["documents"].to_numpy())
