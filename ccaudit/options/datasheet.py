"""The options of `datasheet`, and of `explore` and `compare`, which share them."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit.options.filters import FilterOptions
from ccaudit.options.reading import GroupOption, ReadingOptions, SamplingOptions, VariantOption
from ccaudit.options.running import RunningOptions


@option_group("What to measure")
class ByOption(TypedDict, total=False):
    by: Annotated[Sequence[str], Option("FIELD", sections=("breakdown", "uneven_removal", "threshold_sweep"))]
    """Break the corpus down by this field, as dump, language or year."""


@option_group("What to measure")
class TermOption(TypedDict, total=False):
    terms: Annotated[Sequence[str], Option("WORD", sections=("sentiment", "usage"))]
    """Follow a word or phrase: the sentiment near it and, in a dated corpus, its use over time. terror* takes
    any ending."""


@option_group("Writing", printed=False)
class TemplateOption(TypedDict, total=False):
    templates: Annotated[PathLike | None, Option("DIR")]
    """Jinja templates that replace ours."""


@option_group("Writing", printed=False)
class WritingOptions(TemplateOption, total=False):
    card: Annotated[PathLike | None, Option("FILE")]
    """Your data set's card, to which ours is added. Default: the corpus's own, if it has one."""
    answers: Annotated[PathLike | None, Option("FILE")]
    """Your answers to the datasheet's questions. Default: answers.yaml in the output folder."""


@option_group("What to measure")
class MeasureOptions(ByOption, TermOption, total=False):
    sections: Annotated[Sequence[str], Option("NAME", printed=False)]
    """Measure only this section, as contamination or personal_data."""
    labels: Annotated[Sequence[PathLike], Option("FILE", flag="--labels", sections=("hand_check", "usage"))]
    """A labelled sheet from `ccaudit review`."""
    probe: Annotated[PathLike | None, Option("DIR", sections=("probe",))]
    """The folder that `ccaudit probe` wrote."""
    geoip: Annotated[PathLike | None, Option("FILE", sections=("countries",))]
    """The countries of IP addresses, as an MMDB file. Default: DB-IP Lite."""
    tokenizer: Annotated[PathLike | None, Option("NAME_OR_FILE")]
    """Also count a model's tokens: its name on the Hub, or its tokenizer.json."""
    domain_lists: Annotated[Sequence[str], Option("NAME=FILE", is_path=True, sections=("domain_lists",))]
    """The share of the text on a list of domains, paths or URLs."""
    lexicons: Annotated[Sequence[PathLike], Option("FILE", sections=("sentiment", "usage"))]
    """Add a sentiment lexicon: word and score, or Warriner's or NRC-VAD."""
    baselines: Annotated[Sequence[str], Option("WORD", sections=("usage",))]
    """A word to compare with: a --term must shift more than it does."""
    encoder: Annotated[PathLike | None, Option("NAME_OR_DIR", sections=("usage",))]
    """A sentence encoder in ONNX, for breadth. Default: all-MiniLM-L6-v2."""


@option_group("Sampling")
class PartOption(TypedDict, total=False):
    read: Annotated[str | None, Option("2%|5GB")]
    """Read only this much of the corpus, drawn at random, and estimate the rest."""


class DatasheetOptions(
    FilterOptions,
    MeasureOptions,
    VariantOption,
    GroupOption,
    ReadingOptions,
    WritingOptions,
    PartOption,
    SamplingOptions,
    RunningOptions,
):
    pass


@option_group("The page")
class PageOptions(TypedDict, total=False):
    port: Annotated[int, Option("N", default=0, minimum=0)]
    """Listen on this port. 0 takes any that is free."""
    no_browser: Annotated[bool, Option()]
    """Print the address, and do not open it."""
    review: Annotated[PathLike, Option("FILE", default="review.csv")]
    """The review sheet to label, or to draw if there is none."""


class ExploreOptions(PageOptions, DatasheetOptions):
    pass


class CompareOptions(
    ByOption, ReadingOptions, TermOption, FilterOptions, TemplateOption, SamplingOptions, RunningOptions
):
    pass
