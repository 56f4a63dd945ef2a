"""The options of `resources` and `cache`."""

from typing import Annotated

from ccaudit.options.declaring import Option, PathLike
from ccaudit.options.gathering import WaybackOption
from ccaudit.options.making import SourceOption
from ccaudit.options.running import OfflineOption


class ResourceOptions(SourceOption, WaybackOption, OfflineOption, total=False):
    fetch: Annotated[bool, Option(None, "Download those that are missing.")]
    check: Annotated[
        bool, Option(None, "Instead, put one small question to each outside service, and say what works.")
    ]


class CacheOptions(OfflineOption, total=False):
    clear: Annotated[bool, Option(None, "Remove the partial results. Later runs read their corpora again.")]
    work: Annotated[PathLike | None, Option("DIR", "The folder that a run was given. Default: the cache.")]
