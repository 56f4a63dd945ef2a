"""The user's own measures and fields: from a file, given to the API, or from an installed package."""

import importlib
import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from operator import attrgetter
from types import ModuleType
from typing import Any

import cloudpickle
import pandas as pd

from ccaudit_audit.engine.measure import NAME, Measure, all_measures, in_datasheet_order
from ccaudit_audit.engine.results import Findings, Section
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.engine.user_field import MARK, UserField
from ccaudit_core.errors import InputError
from ccaudit_core.fields import REGISTERED, Register
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.user_code import UserCode
from ccaudit_core.runtime.user_modules import run_edited_again
from ccaudit_core.runtime.workers import use_new_workers

ENTRY_POINTS = "ccaudit.plugins"
_MARKS = "@ccaudit.register or @ccaudit.field"
Plugin = PathLike | Callable[..., Any]


def with_fields(settings: AuditSettings) -> AuditSettings:
    """With the register of our fields and the plug-ins', and with each plug-in's file read."""
    package = importlib.import_module("ccaudit_audit.fields")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    plugins = tuple(map(_read, dict.fromkeys(settings.plugins)))
    for point in sorted(entry_points(group=ENTRY_POINTS)):
        log.info("Using the installed plug-in %s.", point.name)
    own = [each for each in _loaded(plugins) if isinstance(each, UserField)]
    names = [plain_name(each.name) for each in REGISTERED] + [plain_name(each.name) for each in own]
    for each in own:
        if names.count(plain_name(each.name)) > 1:
            raise InputError(f"Two fields are named {each.name}. Give your function another name.")
        use_new_workers()  # Those of an earlier run may hold the code as it was before an edit.
    ours = sorted(REGISTERED, key=lambda each: (each.reads_text, each.__module__))
    # The register travels with every shard, and the user's filters need not.
    derived = Register([*own, *ours], replace(settings, filters=(), plugins=()))
    return replace(settings, plugins=plugins, reading=replace(settings.reading, derived=derived))


def with_plugins(plugins: Sequence[Plugin] = ()) -> list[type[Measure]]:
    """Our measures, those of installed plug-ins and those given. Nothing is remembered for the next run."""
    known = {kind.name: kind for kind in all_measures()}
    for kind in (each for each in _loaded(map(_read, dict.fromkeys(plugins))) if isinstance(each, type)):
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


def _read(plugin: Any) -> Any:
    return UserCode.read(plugin) if isinstance(plugin, str | os.PathLike) else plugin


def _loaded(plugins: Iterable[Any]) -> list[type[Measure] | UserField]:
    found = [*_installed(), *(each for plugin in plugins for each in _given(plugin))]
    return [each if isinstance(each, type | UserField) else UserField(each.__name__, each) for each in found]


def _given(plugin: Any) -> list[Any]:
    if isinstance(plugin, UserCode):
        found = _defined_in(plugin.module(), plugin.path)
        for each in found:
            if _is_measure(each) and each.__module__ == plugin.module().__name__:
                each.code = plugin
        return [each if isinstance(each, type) else UserField(each.__name__, plugin) for each in found]
    if not _is_registered(plugin):
        raise InputError(f"plugins: {plugin!r} is no file, and is not marked with {_MARKS}.")
    module = plugin.__module__
    if module in run_edited_again(cloudpickle.dumps(plugin)) and "<locals>" not in plugin.__qualname__:
        return [attrgetter(plugin.__qualname__)(sys.modules[module])]  # The one that a worker would import.
    return [plugin]


def _installed() -> Iterable[Any]:
    for point in sorted(entry_points(group=ENTRY_POINTS)):
        try:
            run_edited_again(point.value.encode())
            loaded = point.load()
        except Exception as error:
            raise InputError(
                f"The installed plug-in {point.name} ({point.value}) cannot be loaded: {error!r}. "
                "Mend it or uninstall it."
            ) from error
        yield from [loaded] if _is_registered(loaded) else _defined_in(loaded, point.value)


def _defined_in(module: ModuleType, shown: str) -> list[Any]:
    if found := list(filter(_is_registered, vars(module).values())):
        return found
    raise InputError(f"{shown} holds no measure or field. Mark one with {_MARKS}.")


def _is_measure(value: object) -> bool:
    return (
        isinstance(value, type) and issubclass(value, Measure) and "name" in vars(value) and value.is_plugin()
    )


def _is_registered(value: object) -> bool:
    return _is_measure(value) or getattr(value, MARK, None) is True
