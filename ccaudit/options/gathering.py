"""The options of `review`, `lookup` and `probe`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit.options.filters import FilterOptions
from ccaudit.options.reading import GroupOption, ReadingOptions, SeedOption, VariantOption
from ccaudit.options.running import OfflineOption, RunningOptions


@option_group("The sample")
class DrawOptions(TypedDict, total=False):
    labels: Annotated[Sequence[PathLike], Option("FILE", flag="--labels")]
    """Read this labelled sheet instead."""
    by: Annotated[str | None, Option("rule|term|cluster|corpus|mention")]
    """What to sample by; corpus estimates the junk in what was kept, and mention draws passages to code.
    Default: rule, or as --code, --term or --cluster say."""
    terms: Annotated[Sequence[str], Option("WORD")]
    """Sample pages with this word or phrase, or its mentions."""
    codes: Annotated[Sequence[str], Option("NAME")]
    """A code for mentions, or "NAME: when it applies". Default: the study's."""
    reasons: Annotated[Sequence[str], Option("CODE")]
    """A filter, stage or reason to check. Default: every stage."""
    clusters: Annotated[Sequence[int], Option("N")]
    """A cluster of --datasheet. Default: all."""
    datasheet: Annotated[PathLike, Option("DIR", default="datasheet")]
    """The datasheet that made the clusters."""
    size: Annotated[int | None, Option("N")]
    """Removed pages from each group, besides kept ones. Default: 50; 10 a cluster; 200 by corpus; 400
    mentions in all."""
    keep_labels: Annotated[Sequence[str], Option("NAME")]
    """A label for pages that belong in the corpus. Default: harmless."""
    remove_labels: Annotated[Sequence[str], Option("NAME")]
    """A label for those that do not. Default: offensive, junk, off-topic."""


class ReviewOptions(DrawOptions, FilterOptions, GroupOption, ReadingOptions, SeedOption, RunningOptions):
    pass


@option_group()
class WaybackOption(TypedDict, total=False):
    wayback_url: Annotated[str | None, Option("CDX_ENDPOINT")]
    """A Wayback CDX server. Default: the Internet Archive's."""


@option_group()
class LookupOptions(
    WaybackOption, VariantOption, GroupOption, ReadingOptions, SeedOption, RunningOptions, total=False
):
    sample: Annotated[int, Option("N", default=1000)]
    """Documents to ask about."""
    rate: Annotated[float, Option("PER_MINUTE", default=24)]
    """The most requests a minute."""
    timeout: Annotated[float, Option("SECONDS", default=30)]
    """How long to wait for a reply."""


@option_group()
class ProbeOptions(SeedOption, OfflineOption, total=False):
    sample: Annotated[int | None, Option("N", minimum=1)]
    """Questions to ask, rounded up to a multiple of 420. Default: all."""
    prompt: Annotated[str | None, Option("FORM")]
    """unifiedqa or plain. Default: unifiedqa if the model's name holds that word."""
    batch_size: Annotated[int, Option("N", default=32, minimum=1)]
    """Questions asked at once."""
