"""What a file's records should hold. It tells a header from a title, and a record from its wrapping."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ccaudit_core.readers.fields import plain_name

BESIDE_THE_TEXT = ("url", "timestamp")
"""These names help to find a header, but do not show that a text is there."""


def say_nothing(choice: str) -> None:
    """For a file that is read again, after its choices have been said."""


@dataclass(frozen=True)
class Expected:
    names: tuple[str, ...] = ()
    is_guess: bool = False
    """These are only the usual names. The user has named none."""
    say: Callable[[str], None] = field(default=say_nothing, repr=False)
    """Is told of each choice that the file's format leaves open, as "the header is on line 3"."""
    pass_over: Callable[[str], None] = field(default=say_nothing, repr=False)
    """Is told of each part of the file that is not read, though it could hold records."""

    def among(self, cells: Iterable[object]) -> set[str]:
        """The expected names that are there. A nested field is there if its first part is."""
        wanted = {part for name in map(plain_name, self.names) for part in (name, name.partition(".")[0])}
        return {plain_name(str(cell)[:200]) for cell in cells} & wanted

    def texts_among(self, cells: Iterable[object]) -> set[str]:
        return self.among(cells).difference(BESIDE_THE_TEXT)
