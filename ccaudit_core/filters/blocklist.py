"""C4's blocklist, or the user's own."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.net.resources import BLOCKLIST, ResourceFile, obtain, user_file
from ccaudit_core.readers.user_files import read_entries, read_text
from ccaudit_core.text.alphabet import c4_blocklist
from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.terms import BlocklistMatcher
from ccaudit_core.text.words import Words

# Also the line in which Excel names a separator. A hashtag has no space, and is an entry.
_COMMENT = re.compile(r"#+(\s|$)|```|sep=.?$")
# Taken as an entry, a heading such as "Word" would remove every page that holds it.
# A longer title does no harm: as an entry it is a phrase that next to no page holds.
_HEADING = re.compile(
    r"[\[{]|((bad|banned|blocked)[ _])?"
    r"((key)?words?|terms?|phrases?|entry|entries|text|(block|black|word)[ _]?list):?"
)

_NAMES = re.compile(
    r"(?i)(block|black|deny).?list|(bad|banned|dirty).?word|ldnoobw|profan"
    r"|(?<![a-z])(url|(sub)?domain|host|site|ut1)s?(.?filter|$| !?=)"
)


def is_blocklist(*names: str) -> bool:
    """Of words or addresses. By the names of a stage and its reasons: we know no more of a user's own."""
    return any(map(_NAMES.search, names))


def choose_blocklist(path: PathLike | None, offline: bool) -> ResourceFile:
    """The user's file, or else the list that C4 used. Raises `Unavailable` when that cannot be had."""
    return obtain(BLOCKLIST, offline) if path is None else user_file(path)


@lru_cache(maxsize=4)
def blocklist_entries(file: ResourceFile) -> tuple[str, ...]:
    """Each entry once, in lower case."""
    typed = [entry.lower() for entry in read_entries(file.path, file.encoding) if not _COMMENT.match(entry)]
    _require_one_entry_a_line(file)
    if typed and _HEADING.fullmatch(typed[0]):
        raise InputError(
            f"{file.name}: the first line, {typed[0]!r}, looks like a heading or JSON. Keep only the "
            "entries, one a line; if this is one, move it further down."
        )
    entries = tuple(dict.fromkeys(typed))
    if not entries:
        raise InputError(f"{file.name}: the blocklist has no entries. Write one word or phrase on each line.")
    return entries


def _require_one_entry_a_line(file: ResourceFile) -> None:
    """Read as one phrase, "cat, dog" would match nothing, and nobody would be told."""
    for number, line in enumerate(read_text(file.path, file.encoding).split("\n"), 1):
        cell = line.strip().rstrip(",;\t ")
        if re.search("[,;\t]", cell) and not re.fullmatch('"([^"]|"")*"', cell) and not _COMMENT.match(cell):
            raise InputError(
                f"{file.name}, line {number}: a comma, semicolon or tab suggests several entries or columns. "
                "Write one entry a line, in double quotes if it holds such a mark."
            )


@lru_cache(maxsize=4)
def matcher_of(entries: tuple[str, ...]) -> BlocklistMatcher:
    """For workers, which are sent the entries because they may not see the file."""
    return BlocklistMatcher(entries)


def describe_blocklist(file: ResourceFile, entries: tuple[str, ...]) -> dict[str, object]:
    """What a manifest says of it."""
    return {"name": file.name, "sha256": file.sha256, "entries": len(entries), "licence": file.licence}


@per_text
def entries_in(documents: Documents, entries: tuple[str, ...]) -> Iterable[Sequence[str]]:
    """The list's entries that each document holds."""
    return matcher_of(entries).terms_in_each(Words.of(documents.utf8, c4_blocklist))
