"""The options of `explore`."""

from typing import Annotated, TypedDict

from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.options.declaring import Option, PathLike, heading


@heading("The page")
class PageOptions(TypedDict, total=False):
    port: Annotated[int, Option("N", "Listen on this port. 0 takes any that is free.", 0, minimum=0)]
    no_browser: Annotated[bool, Option(None, "Print the address, and do not open it.")]
    review: Annotated[
        PathLike, Option("FILE", "The review sheet to label, or to draw if there is none.", "review.csv")
    ]


class ExploreOptions(PageOptions, DatasheetOptions):
    pass
