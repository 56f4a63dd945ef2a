"""`ccaudit.status`."""

import pandas as pd

from ccaudit.arguments import takes_options
from ccaudit_collect.progress.status import Status, read_status
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.remote import reaching


class Progress(Status):
    """How far a collection has come."""

    @property
    def table(self) -> pd.DataFrame:
        """Each year's documents in each target group, against the target."""
        return pd.DataFrame(self.collection["yield"])

    def __repr__(self) -> str:
        return str(self)


@takes_options
def status(corpus: PathLike) -> Progress:
    """How far a collection has come, and each year's yield against its target (`.table`).

    It changes nothing, and works while `collect` is running.
    """
    with reaching(corpus, offline=False):
        return Progress(**vars(read_status(corpus)))
