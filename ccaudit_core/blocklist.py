"""C4's blocklist, or the user's own."""

from functools import lru_cache

from ccaudit_core.errors import InputError
from ccaudit_core.readers.user_files import read_entries
from ccaudit_core.resources import BLOCKLIST, ResourceFile, obtain, user_file
from ccaudit_core.storage import PathLike
from ccaudit_core.terms import TermMatcher


def choose_blocklist(path: PathLike | None, offline: bool) -> ResourceFile:
    """The user's file, or else the list that C4 used. Raises `Unavailable` when that cannot be had."""
    return obtain(BLOCKLIST, offline) if path is None else user_file(path)


@lru_cache(maxsize=4)
def blocklist_entries(file: ResourceFile, encoding: str | None = None) -> tuple[str, ...]:
    """Each entry once, in lower case."""
    entries = tuple(dict.fromkeys(entry.lower() for entry in read_entries(file.path, encoding)))
    if not entries:
        raise InputError(f"{file.name}: the blocklist has no entries. Write one word or phrase on each line.")
    return entries


@lru_cache(maxsize=4)
def matcher_of(entries: tuple[str, ...]) -> TermMatcher:
    """For workers, which are sent the entries because they may not see the file."""
    return TermMatcher(entries)


def load_blocklist(file: ResourceFile, encoding: str | None = None) -> TermMatcher:
    return matcher_of(blocklist_entries(file, encoding))
