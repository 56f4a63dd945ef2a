"""The options of `search`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit.options.filters import FilterOptions
from ccaudit.options.reading import GroupOption, ReadingOptions, SeedOption
from ccaudit.options.running import RunningOptions


@option_group("By their text")
class TextQuery(TypedDict, total=False):
    literal: Annotated[bool, Option()]
    """The pattern is plain text."""
    case_sensitive: Annotated[bool, Option()]
    """Letter case matters in the pattern."""
    terms: Annotated[Sequence[str], Option("WORD")]
    """Holds this whole word or phrase. A last * takes any ending."""
    identities: Annotated[Sequence[str], Option("NAME", flag="--identity")]
    """Is English, and mentions this identity, as lesbian."""
    personal: Annotated[Sequence[str], Option("email|phone|ip|iban|card")]
    """Holds such a value."""
    contaminated: Annotated[bool, Option()]
    """Holds an item of a benchmark."""
    contaminated_by: Annotated[Sequence[str], Option("NAME")]
    """Holds an item of this benchmark."""
    languages: Annotated[Sequence[str], Option("CODE")]
    """Is in this language, as de."""
    dialects: Annotated[Sequence[str], Option("aae|hispanic|white|other")]
    """Has words most like this dialect; aae is African American English."""


@option_group("By their origin")
class OriginQuery(TypedDict, total=False):
    sites: Annotated[Sequence[str], Option("HOST")]
    """From this very host."""
    domains: Annotated[Sequence[str], Option("DOMAIN")]
    """From any host of this domain."""
    suffixes: Annotated[Sequence[str], Option("SUFFIX", flag="--suffix")]
    """Under this suffix, as co.uk."""
    urls: Annotated[Sequence[str], Option("TEXT")]
    """With this text in the URL."""
    years: Annotated[Sequence[int], Option("YEAR")]
    """Captured in this year."""
    ids: Annotated[Sequence[str], Option("ID")]
    """Has this id: ours, or the record's own."""
    id_file: Annotated[PathLike | None, Option("FILE", flag="--ids")]
    """Is in this list or table of ids, URLs, paths or domains."""


@option_group("By what a filter made of them")
class VerdictQuery(TypedDict, total=False):
    variant: Annotated[str | None, Option("NAME")]
    """Is in this variant of a corpus folder; `any` adds the removed pages of any corpus. Default: the
    documents of the datasheet, or every page if you ask about removals or ids."""
    stages: Annotated[Sequence[str], Option("NAME")]
    """Removed at this stage."""
    reasons: Annotated[Sequence[str], Option("CODE")]
    """Removed for this reason, or for `any`."""
    only_reason: Annotated[bool, Option()]
    """Removed for one reason alone."""
    judged_by: Annotated[Sequence[str], Option("NAME")]
    """Reached this stage, whether it was kept or not."""
    entries: Annotated[Sequence[str], Option("WORD", flag="--entry")]
    """Removed for this blocklist entry."""
    clusters: Annotated[Sequence[int], Option("N")]
    """In this cluster of removed pages, of --datasheet."""
    datasheet: Annotated[PathLike, Option("DIR", default="datasheet")]
    """The datasheet that made the clusters."""


class QueryOptions(TextQuery, OriginQuery, VerdictQuery):
    """What a `Search` holds."""


@option_group()
class SearchOptions(
    QueryOptions, FilterOptions, GroupOption, ReadingOptions, SeedOption, RunningOptions, total=False
):
    concordance: Annotated[bool, Option()]
    """List every occurrence in its context, not every document."""
    full_text: Annotated[bool, Option()]
    """Add each document's whole text."""
