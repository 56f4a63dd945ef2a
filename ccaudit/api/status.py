"""`ccaudit.status`."""

from ccaudit.arguments import takes_options
from ccaudit_collect.progress.status import Status, read_status
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.remote import reaching


@takes_options
def status(corpus: PathLike) -> Status:
    """How far a collection has come, and each year's yield against its target (`.table`).

    It changes nothing, and works while `collect` is running.
    """
    with reaching(corpus, offline=False):
        return read_status(corpus)
