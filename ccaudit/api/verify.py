"""`ccaudit.verify`."""

from typing import Any

from ccaudit_core.execution import Execution
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger_checking import Verification, check_ledger
from ccaudit_core.storage import PathLike


def verify(
    corpus: PathLike, *, workers: int | None = None, scheduler: Any = None, offline: bool = False
) -> Verification:
    """Check each file of a corpus folder against the manifest's sizes, checksums and counts.

    The result's `faults` name every file that is missing, damaged or out of place; `ok` means there are none.
    """
    return check_ledger(Ledger.from_manifest(corpus), Execution(workers, scheduler, offline))
