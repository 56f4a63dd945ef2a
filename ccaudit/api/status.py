"""`ccaudit.status`."""

from ccaudit_core.storage import PathLike
from collect.status import Status, read_status


def status(corpus: PathLike) -> Status:
    """How far a collection has come, and each year's yield against its target. Print it to see a table.

    It changes nothing, and works while `collect` is running.
    """
    return read_status(corpus)
