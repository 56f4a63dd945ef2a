"""The user's own measures: from a file, from a class given to the API, or from an installed package."""

import inspect
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

import cloudpickle
import pandas as pd

from ccaudit_audit.engine.measure import NAME, Measure, all_measures, in_datasheet_order
from ccaudit_audit.engine.results import Findings, Section
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, key_of
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.user_code import UserCode

ENTRY_POINTS = "ccaudit.plugins"
Plugin = PathLike | type[Measure]


def with_plugins(plugins: Sequence[Plugin] = ()) -> list[type[Measure]]:
    """Our measures, those of installed plug-ins and those given. Nothing is remembered for the next run."""
    known = {kind.name: kind for kind in all_measures()}
    for kind in [*_installed(), *(kind for plugin in plugins for kind in _given(plugin))]:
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


def plugin_key(kind: type[Measure]) -> str | None:
    """Changes with a plug-in's code: its file, its package, or else the class and all that it refers to."""
    if not kind.is_plugin():
        return None
    if kind.code:
        return kind.code.key
    top = sys.modules.get(kind.__module__.partition(".")[0])
    if top is None or top.__name__ == "__main__" or "<locals>" in kind.__qualname__:
        return key_of(cloudpickle.dumps(kind))
    files = [file for folder in getattr(top, "__path__", ()) for file in Path(folder).rglob("*.py")]
    return key_of([file.read_bytes() for file in sorted(files) or [Path(inspect.getfile(kind))]])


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
    return [plugin]  # type: ignore[list-item]


def _installed() -> Iterable[type[Measure]]:
    for point in sorted(entry_points(group=ENTRY_POINTS)):
        try:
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


def _is_registered(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Measure) and "name" in vars(value)
