"""Turns what a user typed, or a datasheet listed, into the values that documents are compared with."""

import math
import re
from collections.abc import Collection, Sequence
from typing import Any

import regex

from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.included.language_names import NAMES
from ccaudit_audit.measures.included.languages import UNKNOWN
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.filters.c4.as_filter import C4
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.readers.fields import field_values, plain_name
from ccaudit_core.readers.user_files import read_records
from ccaudit_core.text.urls import site_of

MAX_PATTERN_CHARACTERS = 2000
MAX_REQUIRED_REPEATS = 1_000_000  # The compiler writes out every repeat that a match must have.


def choice(option: str, typed: str, known: Collection[str]) -> str:
    """The known value, whatever the letter case, and with a space or hyphen for an underscore."""
    spellings = {plain_name(each): each for each in known}
    if plain_name(typed) not in spellings:
        raise InputError(f"{option} {typed}: not known here. Choose from {', '.join(known)}.")
    return spellings[plain_name(typed)]


def reasons(option: str, typed: Sequence[str], subject: Subject) -> tuple[str, ...]:
    """The codes of rules: filters, stages or reasons. A reason of the user's own is taken as typed."""
    known = [rule.code for each in subject.filters for rule in each.rules()] + subject.reasons
    if BLOCKLIST in typed and BLOCKLIST not in known and C4 in known:
        raise Unavailable("No blocklist could be had. Run `ccaudit resources --fetch`, or give --blocklist.")
    has_own = any(not stage.reasons for each in subject.filters for stage in each.stages)
    spellings = [*map(plain_name, known), ANY]
    chosen = [
        each
        if has_own and plain_name(each) not in spellings
        else choice(option, each, dict.fromkeys([*known, ANY]))
        for each in typed
    ]
    return tuple(dict.fromkeys([each.name for each in subject.filters] if ANY in chosen else chosen))


def stages(typed: Sequence[str], subject: Subject) -> tuple[str, ...]:
    known = [stage.name for each in subject.filters for stage in each.stages]
    codes = reasons("--stage", typed, subject)
    return codes if ANY in typed else tuple(choice("--stage", code, known) for code in codes)


def language(typed: str) -> str | None:
    """The code, from a code or an English name. None stands for a language that cannot be told."""
    codes = {plain_name(spelt): code for code, name in NAMES.items() for spelt in (code, name)}
    if plain_name(typed) not in (*codes, UNKNOWN):
        raise InputError(
            f"--language {typed}: not known. Give a code or name from the table of languages, as en."
        )
    return codes.get(plain_name(typed))


def site(option: str, typed: str) -> str:
    """A host or suffix as the tables spell it. A whole URL will do."""
    if (found := site_of(typed if "//" in typed else f"//{typed}")) is None:
        raise InputError(f"{option} {typed}: this is no host name. Give it as the datasheet's tables do.")
    return found


def phrases(option: str, typed: Sequence[str]) -> tuple[str, ...]:
    if not all(map(str.strip, typed)):
        raise InputError(f"{option} is empty. Give a word or phrase.")
    return tuple(dict.fromkeys(" ".join(each.lower().split()) for each in typed))


def document_id(typed: object, source: str) -> int:
    if not re.fullmatch(r"[0-9a-fA-F]{16}", str(typed).strip()):
        raise InputError(
            f"{source}: {str(typed)[:40]!r} is no id. Give its 16 hexadecimal digits, as ccaudit wrote them."
        )
    return int(str(typed), 16)


def pattern(typed: str, *, literal: bool, case_sensitive: bool) -> Any:
    repeats = math.prod(
        max(1, int(least)) for least in re.findall(r"\{(\d+)", typed[:MAX_PATTERN_CHARACTERS])
    )
    if len(typed) > MAX_PATTERN_CHARACTERS or (repeats > MAX_REQUIRED_REPEATS and not literal):
        raise InputError(
            f"The pattern is over the limit of {MAX_PATTERN_CHARACTERS:,} characters or "
            f"{MAX_REQUIRED_REPEATS:,} repeats. Shorten it."
        )
    flags = regex.MULTILINE | (0 if case_sensitive else regex.IGNORECASE)
    try:
        return regex.compile(regex.escape(typed) if literal else typed, flags)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise InputError(
            f"The pattern is no regular expression ({error}). Mend it, or add --literal."
        ) from None


def columns_of(path: PathLike, *names: str) -> list[tuple[Any, ...]]:
    """Some columns of one of the datasheet's tables, row by row."""
    records = read_records(path, names)
    return list(zip(*(field_values(records, name, str(path)) for name in names), strict=True))


def cluster_members(datasheet: PathLike, wanted: Sequence[int]) -> dict[str, list[int]]:
    """The ids in each wanted cluster, or in all."""
    path = locate(datasheet) / "tables" / "cluster_documents.csv"
    members: dict[str, list[int]] = {}
    for cluster, cell in columns_of(path, "cluster", "id") if path.is_file() else ():
        members.setdefault(str(cluster).strip(), []).append(document_id(cell, str(path)))
    if not members:
        raise InputError(
            f"{datasheet}: no clusters are listed here. Give --datasheet a datasheet that has some."
        )
    in_numeric_order = sorted(members, key=lambda name: (len(name), name))
    chosen = {choice("--cluster", str(number), in_numeric_order) for number in wanted}
    return {name: members[name] for name in in_numeric_order if name in chosen or not wanted}
