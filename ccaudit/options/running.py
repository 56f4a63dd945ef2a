"""Where the work is done. None of these changes a result."""

from typing import Annotated, Any, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group


@option_group("Running", printed=False)
class OfflineOption(TypedDict, total=False):
    offline: Annotated[bool, Option()]
    """Connect to no other machine."""


@option_group("Running", printed=False)
class WorkerOptions(OfflineOption, total=False):
    workers: Annotated[int | None, Option("N", minimum=1)]
    """Worker processes. Default: one a core, if memory allows."""
    scheduler: Annotated[Any, Option("ADDRESS")]
    """Run on a cluster: the address of its Dask scheduler."""


@option_group("Running", printed=False)
class RunningOptions(WorkerOptions, total=False):
    work: Annotated[PathLike | None, Option("DIR")]
    """Where partial results are kept; on a cluster, a shared place. Default: the cache."""
