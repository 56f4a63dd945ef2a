"""The options of `datasheet`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading
from ccaudit.options.filters import FilterOptions
from ccaudit.options.metadata import MetadataOptions
from ccaudit.options.reading import GroupOption, ReadingOptions, VariantOption
from ccaudit.options.running import RunningOptions
from ccaudit.options.sampling import SamplingOptions
from ccaudit.options.sentiment import SentimentOptions
from ccaudit.options.writing import WritingOptions


@heading("What to measure")
class SectionOptions(TypedDict, total=False):
    sections: Annotated[
        Sequence[str],
        Option(
            "NAME",
            "Measure only this section, as contamination or personal_data.",
            flag="--section",
            printed=False,
        ),
    ]
    labels: Annotated[Sequence[PathLike], Option("FILE", "A labelled sheet from `ccaudit review`.")]
    probe: Annotated[PathLike | None, Option("DIR", "The folder that `ccaudit probe` wrote.")]


@heading("Sampling")
class PartOption(TypedDict, total=False):
    read: Annotated[
        str | None,
        Option("2%|5GB", "Read only this much of the corpus, drawn at random, and estimate the rest."),
    ]


class DatasheetOptions(
    FilterOptions,
    SectionOptions,
    MetadataOptions,
    SentimentOptions,
    VariantOption,
    GroupOption,
    ReadingOptions,
    WritingOptions,
    PartOption,
    SamplingOptions,
    RunningOptions,
):
    pass
