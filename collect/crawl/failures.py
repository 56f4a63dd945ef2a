"""The ways in which a read from the source can fail."""

from ccaudit_core.errors import Unavailable


class BadReply(Exception):
    """One attempt failed, and another may succeed."""


class Throttled(BadReply):
    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Forbidden(Throttled):
    """HTTP 403: a ban, if the source's other files are refused too."""


class ReadFailed(Unavailable):
    """One file or range cannot be had now. It stays pending, and the run goes on."""

    path: str | None = None

    def of(self, path: str) -> "ReadFailed":
        """The same failure, naming its file if it does not yet."""
        named = self if self.path else type(self)(f"{path}: {self}")
        named.path = path
        return named


class NoSuchFile(ReadFailed):
    pass


class SourceDown(Unavailable):
    """Nothing can be had now, so the run stops asking."""
