"""How a corpus is read, and how samples are drawn from it."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit_audit import defaults


@option_group("What to measure")
class FieldOptions(TypedDict, total=False):
    """What fields are derived from."""

    plugins: Annotated[Sequence[PathLike | Callable[..., Any]], Option("FILE.py")]
    """Add the fields and measures in this file."""
    benchmarks: Annotated[
        Sequence[str], Option("FILE:FIELD", is_path=True, sections=("contamination",), derives="benchmark")
    ]
    """Add a benchmark of your own. FILE:QUESTION+ANSWER takes whole items, with their passage and choices;
    FIELD=label marks a single field that holds the answer. NAME=FILE:FIELD gives it a public name. A known
    name (as gsm8k) or `none` narrows the known ones."""
    robots: Annotated[
        Sequence[PathLike], Option("PATH", flag="--robots", sections=("opt_outs",), derives="opted_out")
    ]
    """Judge the field opted_out by these robots.txt files: a folder of files named by host, WARC files, or a
    crawl's robotstxt.paths.gz."""
    agents: Annotated[Sequence[str], Option("NAME")]
    """For --robots: this agent, in place of the usual AI agents."""


@option_group("Reading the corpus")
class ReadingOptions(FieldOptions, total=False):
    where: Annotated[Sequence[str], Option("CONDITION")]
    """Read only the documents that meet this, as 'score >= 3 and language = en,de'."""
    text_field: Annotated[str | None, Option("FIELD")]
    """The field that holds the text. Dots reach into nested ones."""
    url_field: Annotated[str | None, Option("FIELD")]
    """The field that holds the URL."""
    date_field: Annotated[str | None, Option("FIELD")]
    """The field that holds the date of capture, or whatever date should stand for it."""
    id_field: Annotated[str | None, Option("FIELD")]
    """The field that holds the corpus's own id."""
    source_field: Annotated[str | None, Option("FIELD")]
    """The field that says which documents belong together, as chunks of one book do."""
    encoding: Annotated[str | None, Option("NAME")]
    """The corpus's encoding, as cp1252. Other files state their own, as list.txt@cp1252."""
    skip_bad: Annotated[bool, Option()]
    """Go on past records that cannot be read, and count them."""


@option_group("Reading the corpus")
class VariantOption(TypedDict, total=False):
    variant: Annotated[str | None, Option("NAME")]
    """For a corpus folder: noclean (its English pages), noblocklist (cleaned), en (cleaned, and past the
    blocklist) or study. Default: study if there is one, else en."""


@option_group("Reading the corpus")
class GroupOption(TypedDict, total=False):
    group: Annotated[str | None, Option("NAME")]
    """For a collected corpus: only the pages of one of the study's groups of terms, as adhd."""


@option_group("Sampling")
class SeedOption(TypedDict, total=False):
    seed: Annotated[int, Option("N", default=defaults.SEED, minimum=0)]
    """The same seed draws the same samples."""


@option_group("Sampling")
class SamplingOptions(SeedOption, total=False):
    sample: Annotated[int, Option("N", default=defaults.SAMPLE, minimum=1)]
    """The most documents for measures that use a sample, as clusters do."""
