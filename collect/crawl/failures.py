"""The ways in which a read from the source can fail."""

from ccaudit_core.errors import Unavailable


class BadReply(Exception):
    """One attempt failed, and another may succeed."""


class Throttled(BadReply):
    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ReadFailed(Unavailable):
    """One file or range cannot be had now. It stays pending, and the run goes on."""


class NoSuchFile(ReadFailed):
    pass


class SourceDown(Unavailable):
    """Nothing can be had now, so the run stops asking."""
