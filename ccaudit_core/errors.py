"""Failures that the user can mend. The command line prints them as one line, with no traceback."""


class CcauditError(Exception):
    """An expected failure. The message names the input, the place in it and the remedy."""


class InputError(CcauditError):
    """A file or option that cannot be used as it is."""


class Unavailable(CcauditError):
    """A resource or service that cannot be had now. A caller may give the cause with advice of its own."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}" if advice else cause)
        self.cause, self.advice = cause, advice
