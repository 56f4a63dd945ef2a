"""The user's own measures: from a file, from a class given to the API, or from an installed package."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from operator import attrgetter
from types import ModuleType
from typing import TypeGuard

import cloudpickle
import pandas as pd

from ccaudit_audit.engine.measure import NAME, Measure, all_measures, in_datasheet_order
from ccaudit_audit.engine.results import Findings, Section
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.user_code import UserCode
from ccaudit_core.runtime.user_modules import run_edited_again

ENTRY_POINTS = "ccaudit.plugins"
Plugin = PathLike | type[Measure]


def with_plugins(plugins: Sequence[Plugin] = ()) -> list[type[Measure]]:
    """Our measures, those of installed plug-ins and those given. Nothing is remembered for the next run."""
    known = {kind.name: kind for kind in all_measures()}
    for kind in [*_installed(), *(kind for plugin in dict.fromkeys(plugins) for kind in _given(plugin))]:
        if (holder := known.setdefault(kind.name, kind)) is not kind:
            raise InputError(
                f"{origin(kind)}: the name {kind.name} is taken by {origin(holder)}. Register another name."
            )
    return in_datasheet_order(known.values())


def origin(kind: type[Measure]) -> str:
    if not kind.is_plugin():
        return "one of ccaudit's own sections"
    return f"{kind.__qualname__} in {kind.code.path if kind.code else kind.__module__}"


def check_findings(measures: Sequence[type[Measure]], sections: Mapping[str, Section]) -> None:
    """A plug-in's table must not take the place of another, nor lead out of the folder of tables."""
    owners: dict[str, type[Measure]] = {}
    for kind in sorted(measures, key=lambda kind: kind.is_plugin()):
        if not (section := sections.get(kind.name)) or section.not_measured:
            continue
        if not isinstance(section.findings, Findings):
            raise InputError(f"{origin(kind)}: finish must return ccaudit.Findings.")
        for name, table in section.findings.tables.items():
            if not (NAME.fullmatch(name) and isinstance(table, pd.DataFrame)):
                raise InputError(
                    f"{origin(kind)}: the table {name!r} must be a DataFrame, "
                    "with a name of lower-case letters, digits and underscores."
                )
            if (holder := owners.setdefault(name, kind)) is not kind:
                raise InputError(f"{origin(kind)}: the table {name} is taken by {origin(holder)}. Rename it.")


def _given(plugin: Plugin) -> list[type[Measure]]:
    if isinstance(plugin, str | os.PathLike):
        code = UserCode.read(plugin)
        kinds = _defined_in(code.module(), str(plugin))
        for kind in kinds:
            if kind.__module__ == code.module().__name__:
                kind.code = code
        return kinds
    if not _is_registered(plugin):
        raise InputError(f"plugins: {plugin!r} is neither a file nor a class marked with @ccaudit.register.")
    module = plugin.__module__
    if module in run_edited_again(cloudpickle.dumps(plugin)) and "<locals>" not in plugin.__qualname__:
        return [attrgetter(plugin.__qualname__)(sys.modules[module])]  # The one that a worker would import.
    return [plugin]


def _installed() -> Iterable[type[Measure]]:
    for point in sorted(entry_points(group=ENTRY_POINTS)):
        try:
            run_edited_again(point.value.encode())
            loaded = point.load()
        except Exception as error:
            raise InputError(
                f"The installed plug-in {point.name} ({point.value}) cannot be loaded: {error!r}. "
                "Mend it or uninstall it."
            ) from error
        log.info("Using the installed plug-in %s.", point.name)
        yield from [loaded] if _is_registered(loaded) else _defined_in(loaded, point.value)


def _defined_in(module: ModuleType, shown: str) -> list[type[Measure]]:
    if kinds := [value for value in vars(module).values() if _is_registered(value) and value.is_plugin()]:
        return kinds
    raise InputError(f"{shown} holds no measure. Mark a subclass of ccaudit.Measure with @ccaudit.register.")


def _is_registered(value: object) -> TypeGuard[type[Measure]]:
    return isinstance(value, type) and issubclass(value, Measure) and "name" in vars(value)
