"""The options of `build`, `new-study`, `collect` and `rebuild`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, TypedDict

from ccaudit.options.acting import WithoutOption
from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit.options.filters import BlocklistOption
from ccaudit.options.reading import ReadingOptions
from ccaudit.options.running import OfflineOption, WorkerOptions


@option_group()
class BuildOptions(BlocklistOption, ReadingOptions, WorkerOptions, total=False):
    rules: Annotated[str, Option("paper|released", default="paper")]
    """C4's rules as Dodge et al. (2021) summarise them, or as C4's code ran."""
    min_english: Annotated[float | None, Option("P")]
    """The probability of English that a page needs. Default: 0.99."""
    min_words: Annotated[int | None, Option("N")]
    """The words that a line needs. Default: 3; released: 5."""
    min_sentences: Annotated[int | None, Option("N")]
    """The sentences that a page needs. Default: 5; released: 3."""
    overwrite: Annotated[bool, Option()]
    """Replace a corpus built from other inputs or settings."""


@option_group()
class SourceOption(TypedDict, total=False):
    # Not refused offline as other addresses are, since stored pages can be judged again without it.
    source: Annotated[PathLike | None, Option("URL_OR_DIR", is_path=False)]
    """The crawls' folder, URL or s3:// address. Default: Common Crawl."""


@option_group()
class PolitenessOptions(TypedDict, total=False):
    requests_per_second: Annotated[float | None, Option("N")]
    """For all workers together. Default: 2, or the study file's."""
    contact: Annotated[str | None, Option("ADDRESS")]
    """How Common Crawl can reach you; sent with requests."""


@option_group()
class CollectOptions(SourceOption, PolitenessOptions, BlocklistOption, WorkerOptions, total=False):
    study: Annotated[PathLike | None, Option("FILE")]
    """A study file. Default: the folder's own, or else the ADHD/autism study."""
    years: Annotated[str | int | Iterable[int] | None, Option("LIST")]
    """As 2014,2019-2021. Default: all of the study's."""
    track: Annotated[str, Option("trend|corpus|both", default="both")]
    """Rates over time, a clean corpus, or both."""
    wet_files: Annotated[int | None, Option("N", minimum=1)]
    """WET files per year and track. A larger run reuses the work."""
    fetch: Annotated[str, Option("pages|files", default="pages")]
    """Ask for each page, or stream whole WARC files: often quicker, for six times the download."""
    megabytes_per_second: Annotated[float | None, Option("N")]
    """Your connection's speed, for the estimate. Default: a dry run measures it."""
    dry_run: Annotated[bool, Option()]
    """Only estimate the files, download, disk and time."""
    overwrite: Annotated[bool, Option()]
    """Apply changed settings to every year, reusing what fits."""


@option_group()
class RebuildOptions(SourceOption, WithoutOption, PolitenessOptions, WorkerOptions, total=False):
    overwrite: Annotated[bool, Option()]
    """Replace a corpus made from other pointers."""


@option_group()
class NewStudyOptions(SourceOption, OfflineOption, total=False):
    baselines: Annotated[Sequence[str], Option("WORDS")]
    """A group to compare with. Default: frustration, sadness, loneliness."""
    name: Annotated[str | None, Option("TITLE")]
    """The study's title."""
    years: Annotated[str | int | Iterable[int] | None, Option("LIST")]
    """As 2014,2019-2021. Default: all from 2014."""
    collinfo: Annotated[PathLike | None, Option("FILE_OR_URL")]
    """The list of crawls. Default: the source's own."""
