"""The options of `lookup`."""

from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option
from ccaudit.options.reading import GroupOption, ReadingOptions, VariantOption
from ccaudit.options.running import RunningOptions
from ccaudit.options.sampling import SeedOption


class WaybackOption(TypedDict, total=False):
    wayback_url: Annotated[
        str | None, Option("CDX_ENDPOINT", "A Wayback CDX server. Default: the Internet Archive's.")
    ]


class LookupOptions(
    WaybackOption, VariantOption, GroupOption, ReadingOptions, SeedOption, RunningOptions, total=False
):
    sample: Annotated[int, Option("N", "Documents to ask about.", 1000)]
    rate: Annotated[float, Option("PER_MINUTE", "The most requests a minute.", 24)]
    timeout: Annotated[float, Option("SECONDS", "How long to wait for a reply.", 30)]
