"""Failures that the user can mend. The command line prints them as one line, with no traceback."""


class CcauditError(Exception):
    """An expected failure. The message names the input, the place in it and the remedy."""


class InputError(CcauditError):
    """A file or option that cannot be used as it is."""


class Unavailable(CcauditError):
    """A resource or service that cannot be had now."""
