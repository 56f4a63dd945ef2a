"""The options of `check`."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from ccaudit.options.declaring import Option, PathLike


class CheckOptions(TypedDict, total=False):
    require: Annotated[
        Sequence[str],
        Option(
            "CONDITION",
            "A fact, one of = != < <= > >= and a value, as 'personal_data.any_share < 5%'. With --against, "
            "change.FACT is the new value less the old, and ratio.FACT the new over the old.",
        ),
    ]
    require_files: Annotated[
        Sequence[PathLike], Option("FILE", "A file of conditions, one to a line.", flag="--require-file")
    ]
    against: Annotated[Any, Option("OLD", "An earlier datasheet, for conditions on changes.")]
