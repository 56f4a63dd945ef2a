"""The options of `review`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading
from ccaudit.options.filters import FilterOptions
from ccaudit.options.reading import GroupOption, ReadingOptions
from ccaudit.options.running import RunningOptions
from ccaudit.options.sampling import SeedOption


@heading("The sample")
class DrawOptions(TypedDict, total=False):
    labels: Annotated[Sequence[PathLike], Option("FILE", "Read this labelled sheet instead.")]
    by: Annotated[
        str | None,
        Option(
            "rule|term|cluster|corpus",
            "What to sample by; corpus estimates the junk in what was kept. Default: rule, or as --term or "
            "--cluster say.",
        ),
    ]
    terms: Annotated[Sequence[str], Option("WORD", "Sample pages with this word or phrase.", flag="--term")]
    reasons: Annotated[
        Sequence[str],
        Option("CODE", "A filter, stage or reason to check. Default: every stage.", flag="--reason"),
    ]
    clusters: Annotated[
        Sequence[int], Option("N", "A cluster of --datasheet. Default: all.", flag="--cluster")
    ]
    datasheet: Annotated[PathLike, Option("DIR", "The datasheet that made the clusters.", "datasheet")]
    size: Annotated[
        int | None,
        Option(
            "N", "Removed pages from each group, besides kept ones. Default: 50; 10 a cluster; 200 by corpus."
        ),
    ]
    keep_labels: Annotated[
        Sequence[str],
        Option(
            "NAME", "A label for pages that belong in the corpus. Default: harmless.", flag="--keep-label"
        ),
    ]
    remove_labels: Annotated[
        Sequence[str],
        Option(
            "NAME",
            "A label for those that do not. Default: offensive, junk, off-topic.",
            flag="--remove-label",
        ),
    ]


class ReviewOptions(DrawOptions, FilterOptions, GroupOption, ReadingOptions, SeedOption, RunningOptions):
    pass
