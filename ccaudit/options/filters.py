"""Which filter is audited."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit_audit import defaults


@option_group("The filter")
class BlocklistOption(TypedDict, total=False):
    blocklist: Annotated[PathLike | None, Option("FILE")]
    """A blocklist, one entry a line. Default: the one C4 used."""


@option_group("The filter")
class FilterOptions(BlocklistOption, total=False):
    excluded: Annotated[Sequence[PathLike], Option("PATH")]
    """The text that your pipeline removed. A folder's subfolders are its stages; or repeat this, in the
    pipeline's order."""
    reason_field: Annotated[str | None, Option("FIELD")]
    """Where a removed document has its reason. Default, with --excluded: filter_reason. Otherwise, the
    corpus's documents that have one count as removed."""
    remove_if: Annotated[Sequence[str], Option("CONDITION")]
    """A what-if rule on a field, as 'score < 3'. Other thresholds are tried too."""
    filters: Annotated[
        Sequence[str | Callable[..., Any]], Option("c4|gopher|fineweb|FILE.py:NAME", is_path=True)
    ]
    """A what-if filter: published rules, or a function or DataTrove filter of your own."""
    rules: Annotated[str, Option("released|paper", default=defaults.RULES)]
    """For a what-if: C4's rules as its code ran, or as Dodge et al. (2021) summarise them."""
