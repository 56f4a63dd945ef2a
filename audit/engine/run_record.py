"""What `Results.run` holds: what was read, and how."""

from collections.abc import Mapping
from types import NoneType
from typing import Any, TypedDict, cast, get_args

Record = dict[str, Any]


class Run(TypedDict):
    """Plain JSON values. Every key is always there. It is published, so it has no path of the machine."""

    corpus: str
    options: Record
    """By flag, as the user would type them again."""
    kept_by: dict[str, list[str]]
    """For each command that a datasheet prints, the options that it takes too."""
    variant: str | None
    """None where no text was read, as in a comparison of finished datasheets."""
    group: str | None
    filters: list[Record]
    rules: str | None
    reasons: list[str]
    blocklist: str | None
    seed: int | None
    sample: int | None
    read: Record | None
    """The random part that `--read` drew."""
    excluded_view_one_in: int | None
    files: list[Record]
    ignored_files: list[str]
    doubtful_files: int
    """How many of the ignored files may hold documents."""
    irregular_records: dict[str, int]
    irregular_examples: list[str]
    has_span_scores: bool
    slice: Record | None
    """What `--where` chose."""
    manifest: Mapping[str, Any] | None
    """Of a corpus folder."""
    versions: dict[str, str]
    resources: list[Record]
    published_if: dict[str, int] | None
    """How many sources, or texts, had to hold a word or passage."""
    sides: dict[str, Record]
    """This and the rest are empty except in a comparison."""
    compared: dict[str, str]
    """Each side's name."""
    separating: Record | None
    """The stages that lie between the sides."""
    note: str | None


def blank_run(corpus: str) -> Run:
    """Of a run that has read nothing: each other value is None if it can be, and otherwise empty."""
    blank = {
        name: None if NoneType in get_args(kind) else kind() for name, kind in Run.__annotations__.items()
    }
    return cast(Run, blank | {"corpus": corpus, "options": {"--corpus": corpus}})
