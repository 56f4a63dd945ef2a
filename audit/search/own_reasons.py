"""A user's own reasons are known only once they are met, so a typed one is checked after the pass."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.partials import Sum
from ccaudit_audit.engine.subject import Subject
from ccaudit_core.errors import InputError

REASONS_MET = Sum("stage", "reason")
_SCHEMA = pa.schema({"stage": pa.string(), "reason": pa.string()})


def reasons_met(batch: Batch, typed: Sequence[str]) -> pa.Table:
    """Rows for `REASONS_MET`. There are none where every typed code was known beforehand."""
    stages = batch.verdicts.items() if any(code not in batch.verdicts for code in typed) else ()
    rows = [{"stage": name, "reason": reason} for name, stage in stages for reason in stage.reasons]
    return pa.Table.from_pylist(rows, _SCHEMA)


def require_met(typed: Sequence[str], met: pd.DataFrame, subject: Subject) -> None:
    known = [
        *(rule.code for each in subject.filters for rule in each.rules()),
        *subject.reasons,
        *met["reason"],
    ]
    within_stages = set(met["stage"] + "/" + met["reason"])
    for code in typed:
        if code not in known and code not in within_stages:
            raise InputError(
                f"{code}: no such stage or reason here. Choose from {', '.join(dict.fromkeys(known))}."
            )
