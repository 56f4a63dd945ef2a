"""The options of `resources` and `cache`."""

from typing import Annotated

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit.options.gathering import WaybackOption
from ccaudit.options.making import SourceOption
from ccaudit.options.running import OfflineOption


@option_group()
class ResourceOptions(SourceOption, WaybackOption, OfflineOption, total=False):
    fetch: Annotated[bool, Option()]
    """Download those that are missing."""
    check: Annotated[bool, Option()]
    """Instead, put one small question to each outside service, and say what works."""


@option_group()
class CacheOptions(OfflineOption, total=False):
    clear: Annotated[bool, Option()]
    """Remove the partial results. Later runs read their corpora again."""
    work: Annotated[PathLike | None, Option("DIR")]
    """The folder that a run was given. Default: the cache."""
