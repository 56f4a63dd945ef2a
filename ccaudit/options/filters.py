"""Which filter is audited."""

from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading
from ccaudit_audit.engine import defaults


@heading("The filter")
class BlocklistOption(TypedDict, total=False):
    blocklist: Annotated[
        PathLike | None, Option("FILE", "A blocklist, one entry a line. Default: the one C4 used.")
    ]


@heading("The filter")
class FilterOptions(BlocklistOption, total=False):
    excluded: Annotated[
        PathLike | None, Option("PATH", "The text that was removed from a corpus built elsewhere.")
    ]
    rules: Annotated[
        str,
        Option(
            "paper|released",
            "C4's rules as Dodge et al. (2021) summarise them, or as C4's code ran.",
            defaults.RULES,
        ),
    ]
