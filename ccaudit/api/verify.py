"""`ccaudit.verify`."""

from typing import Unpack

from ccaudit.arguments import execution, takes_options
from ccaudit.options.running import WorkerOptions
from ccaudit_core.files.storage import PathLike
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.checking import Verification, check_ledger
from ccaudit_core.readers.remote import reaching


@takes_options
def verify(corpus: PathLike, **options: Unpack[WorkerOptions]) -> Verification:
    """Check each file of a corpus folder against the manifest's sizes, checksums and counts.

    The result's `faults` name every file that is missing, damaged or out of place; `ok` means there are none.
    """
    with reaching(corpus, options["offline"]):
        ledger = Ledger.from_manifest(corpus)
    return check_ledger(ledger, execution(options))
