"""`ccaudit.verify`."""

from typing import Any

from ccaudit_core.files.storage import PathLike
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.checking import Verification, check_ledger
from ccaudit_core.readers.remote import reaching
from ccaudit_core.runtime.workers import Execution


def verify(
    corpus: PathLike, *, workers: int | None = None, scheduler: Any = None, offline: bool = False
) -> Verification:
    """Check each file of a corpus folder against the manifest's sizes, checksums and counts.

    The result's `faults` name every file that is missing, damaged or out of place; `ok` means there are none.
    """
    with reaching(corpus, offline):
        ledger = Ledger.from_manifest(corpus)
    return check_ledger(ledger, Execution(workers, scheduler, offline))
