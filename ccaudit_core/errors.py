"""Failures that the user can mend. The command line prints them as one line, with no traceback."""

from collections.abc import Sequence


class CcauditError(Exception):
    """An expected failure. The message names the input, the place in it and the remedy."""


class InputError(CcauditError):
    """A file or option that cannot be used as it is."""


class Unavailable(CcauditError):
    """A resource or service that cannot be had now. A caller may give the cause with advice of its own."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}" if advice else cause)
        self.cause, self.advice = cause, advice


def first_few(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """For a message, as "a, b and 7 more"."""
    shown = separator.join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
