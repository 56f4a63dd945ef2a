"""The options of `export` and `check`."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from ccaudit.options.declaring import Option, PathLike, option_group
from ccaudit.options.reading import GroupOption, ReadingOptions, VariantOption
from ccaudit.options.running import RunningOptions


@option_group()
class WithoutOption(TypedDict, total=False):
    without: Annotated[Sequence[PathLike], Option("FILE")]
    """Leave out the ids, URLs, paths or domains in this list, or in a CSV from search."""


@option_group()
class ExportOptions(WithoutOption, VariantOption, GroupOption, ReadingOptions, RunningOptions, total=False):
    add: Annotated[Sequence[str], Option("FIELD")]
    """Write this derived field into each record, as detected_language."""
    ledger_columns: Annotated[bool, Option()]
    """For a corpus folder: add each page's id, verdicts and labels."""
    pointers: Annotated[bool, Option()]
    """For a collection: write where each page lies in the crawl, and no text."""
    overwrite: Annotated[bool, Option()]
    """Replace the files of an earlier copy."""


@option_group()
class CheckOptions(TypedDict, total=False):
    require: Annotated[Sequence[str], Option("CONDITION")]
    """A fact, one of = != < <= > >= and a value, as 'personal_data.any_share < 5%'. With --against,
    change.FACT is the new value less the old, and ratio.FACT the new over the old."""
    require_files: Annotated[Sequence[PathLike], Option("FILE")]
    """A file of conditions, one to a line."""
    against: Annotated[Any, Option("OLD")]
    """An earlier datasheet, for conditions on changes."""
