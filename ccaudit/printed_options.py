"""A run's options as the user would type them again, for the commands that a datasheet prints."""

import os
from collections.abc import Mapping
from numbers import Real
from typing import Any

from upath import UPath

from ccaudit.options.acting import ExportOptions
from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.options.declaring import Option, declared, printed_choices
from ccaudit.options.gathering import LookupOptions, ReviewOptions
from ccaudit.options.search import SearchOptions
from ccaudit_audit.engine.results import Results
from ccaudit_audit.measures.included.contamination.choice import without_file
from ccaudit_audit.render.privacy import short_path

_PATH = (str, os.PathLike, UPath)
PRINTED_COMMANDS = {
    "datasheet": DatasheetOptions,
    "search": SearchOptions,
    "review": ReviewOptions,
    "lookup": LookupOptions,
    "export": ExportOptions,
}


def with_typed_options(
    results: Results, corpus: Any, options: Mapping[str, Any], is_public: bool = True
) -> Results:
    """A command keeps an option if it inherits the very declaration: `search --term` is another option.

    Paths are shortened where the commands are to be published.
    """
    given = printed_choices(DatasheetOptions, options)
    kept_by = {
        command: [each.flag for each in given if each in declared(group)]
        for command, group in PRINTED_COMMANDS.items()
    }
    typed = {"--corpus": results.run["corpus"]}
    if isinstance(corpus, _PATH):
        typed["--corpus"] = short_path(str(corpus)) if is_public else str(corpus)
    typed |= {each.flag: _typed(each, options[each.name], is_public) for each in given}
    return Results({**results.run, "options": typed, "kept_by": kept_by}, results.sections)


def _typed(option: Option, value: Any, is_public: bool) -> Any:
    """What cannot be typed, as a function, is shown by what would stand there."""
    if isinstance(value, bool):
        return value
    if isinstance(value, tuple):
        return [_typed(option, each, is_public) for each in value]
    if not isinstance(value, (*_PATH, Real)):
        return option.metavar or ""
    if not is_public:
        return str(value)
    if option.flag == "--benchmark":
        return without_file(str(value))
    return short_path(str(value)) if option.is_path else str(value)
