"""The options of `search`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading
from ccaudit.options.filters import FilterOptions
from ccaudit.options.reading import GroupOption, ReadingOptions
from ccaudit.options.running import RunningOptions
from ccaudit.options.sampling import SeedOption


@heading("Which documents")
class QueryOptions(TypedDict, total=False):
    literal: Annotated[bool, Option(None, "The pattern is plain text.")]
    case_sensitive: Annotated[bool, Option(None, "Letter case matters.")]
    variant: Annotated[
        str | None,
        Option(
            "NAME",
            "A variant, or `any` for every page. Default: as in the datasheet, but every page when a "
            "filter asks about rules, clusters or ids.",
        ),
    ]
    reasons: Annotated[Sequence[str], Option("CODE", "Removed by this rule, or by `any`.", flag="--reason")]
    only_reason: Annotated[bool, Option(None, "Removed by one rule alone.")]
    judged_by: Annotated[Sequence[str], Option("CODE", "Judged by this rule, or by `any`, kept or not.")]
    entries: Annotated[Sequence[str], Option("WORD", "Removed for this blocklist entry.", flag="--entry")]
    sites: Annotated[Sequence[str], Option("HOST", "From this whole host.", flag="--site")]
    suffixes: Annotated[Sequence[str], Option("SUFFIX", "Under this suffix, as co.uk.", flag="--suffix")]
    years: Annotated[Sequence[int], Option("YEAR", "Captured in this year.", flag="--year")]
    urls: Annotated[Sequence[str], Option("TEXT", "With this text in the URL.", flag="--url")]
    identities: Annotated[Sequence[str], Option("NAME", "Mentions this identity.", flag="--identity")]
    terms: Annotated[Sequence[str], Option("WORD", "Holds this whole word or phrase.", flag="--term")]
    personal: Annotated[Sequence[str], Option("email|phone|ip", "Holds such a value.")]
    ids: Annotated[Sequence[str], Option("ID", "Has this id.", flag="--id")]
    id_file: Annotated[PathLike | None, Option("FILE", "Is in the id column of this table.", flag="--ids")]
    clusters: Annotated[Sequence[int], Option("N", "In this cluster of --datasheet.", flag="--cluster")]
    datasheet: Annotated[PathLike, Option("DIR", "The datasheet that made the clusters.", "datasheet")]


@heading("What to list")
class ListingOptions(TypedDict, total=False):
    full_text: Annotated[bool, Option(None, "Add each document's whole text.")]


class SearchOptions(
    ListingOptions, QueryOptions, FilterOptions, GroupOption, ReadingOptions, SeedOption, RunningOptions
):
    pass
