"""What the code of a rule means: a filter, a stage, STAGE/REASON, or a reason in any stage."""

from collections.abc import Sequence
from typing import NamedTuple

from ccaudit_core.errors import Unavailable
from ccaudit_core.fields import one_of
from ccaudit_core.filters.c4.as_filter import C4
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.filter import Filter
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.readers.fields import plain_name


class Meaning(NamedTuple):
    stages: list[str]
    """Those that judge for it."""
    reason: str | None = None
    is_filter: bool = False
    is_certain: bool = True
    """False for a reason of the user's own, which only a pass can confirm."""


def meaning_of(code: str, filters: Sequence[Filter]) -> Meaning:
    stages = [stage for each in filters for stage in each.stages]
    if any(stage.name == code for stage in stages):
        return Meaning([code])
    for each in filters:
        if each.name == code:
            return Meaning([stage.name for stage in each.stages], is_filter=True)
    for stage in reversed(stages):
        if code in stage.reasons:
            return Meaning([stage.name], code)
    for stage in stages:
        if code.startswith(f"{stage.name}/"):
            return Meaning([stage.name], code.removeprefix(f"{stage.name}/"), is_certain=False)
    return Meaning([stage.name for stage in stages if not stage.reasons], code, is_certain=False)


def known_codes(filters: Sequence[Filter]) -> list[str]:
    reasons = (reason for each in filters for stage in each.stages for reason in stage.reasons)
    codes = (rule.code for each in filters for rule in each.rules())
    return list(dict.fromkeys([*codes, *reasons, *(each.name for each in filters)]))


def typed_codes(option: str, typed: Sequence[str], filters: Sequence[Filter]) -> tuple[str, ...]:
    """As the tables spell them, with every filter for `any`. A reason of the user's own is taken as typed."""
    known = [*known_codes(filters), ANY]
    if BLOCKLIST in typed and BLOCKLIST not in known and C4 in known:
        raise Unavailable("No blocklist could be had. Run `ccaudit resources --fetch`, or give --blocklist.")
    has_own = any(not stage.reasons for each in filters for stage in each.stages)
    chosen = [
        each if has_own and plain_name(each) not in map(plain_name, known) else one_of(option, each, known)
        for each in typed
    ]
    return tuple(dict.fromkeys([each.name for each in filters] if ANY in chosen else chosen))


def typed_stages(typed: Sequence[str], filters: Sequence[Filter]) -> tuple[str, ...]:
    known = [stage.name for each in filters for stage in each.stages]
    codes = typed_codes("--stage", typed, filters)
    return codes if ANY in typed else tuple(one_of("--stage", code, known) for code in codes)
