"""Turns the arguments of an API function into settings."""

import os
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import wraps
from inspect import Parameter, cleandoc, signature
from typing import Any, ParamSpec, TypeVar

from upath import UPath

from ccaudit.argument_types import checked
from ccaudit.options.declaring import declared, split_signature
from ccaudit_audit.engine.plugins import with_fields
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import locate
from ccaudit_core.readers.remote import require_allowed
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.runtime.workers import Execution

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def takes_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Checks the type of every argument. The function finds each declared option in `**options`, a
    repeatable one as a tuple, and `help()` lists each with its meaning.
    """
    own, options = split_signature(function)
    keywords = [
        Parameter(each.name, Parameter.KEYWORD_ONLY, default=each.default, annotation=each.kind)
        for each in options
    ]
    spelt_out = signature(function).replace(parameters=[*own, *keywords])

    @wraps(function)
    def with_defaults(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        given = spelt_out.bind(*arguments, **named)
        given.apply_defaults()
        for name, value in given.arguments.items():
            parameter = spelt_out.parameters[name]
            no_values = value is None and parameter.default == ()
            given.arguments[name] = () if no_values else checked(name, value, parameter.annotation)
        for each in options:
            least, value = each.minimum, given.arguments[each.name]
            if None not in (least, value) and value < least:
                raise InputError(f"{each.flag} is {value}. Give {least} or more.")
            if each.is_path:  # Those who open it may not know of `offline`.
                for path in value if isinstance(value, tuple) else [value]:
                    require_allowed(path, bool(given.arguments.get("offline")))
        return function(*given.args, **given.kwargs)

    if meanings := "".join(f"\n    {each.name}: {each.help}" for each in options):
        with_defaults.__doc__ = f"{cleandoc(function.__doc__ or '')}\n\nOptions:{meanings}"
    vars(with_defaults)["__signature__"] = spelt_out
    return with_defaults


def audit_settings(options: Mapping[str, Any], without: Any = None) -> AuditSettings:
    """`without` is a group of options that mean something else than the settings of the same names."""
    left_out = [each.name for each in declared(without)] if without else []
    values = {name: _paths_as_text(value) for name, value in options.items() if name not in left_out}
    return with_fields(filled(AuditSettings, values, reading=filled(ReadOptions, options)))


def execution(options: Mapping[str, Any]) -> Execution:
    return filled(Execution, options)


def work_folder(options: Mapping[str, Any]) -> UPath | None:
    return None if options["work"] is None else locate(options["work"])


def keeps_work(options: Mapping[str, Any], out: Any, *corpora: Any) -> bool:
    """Partial results hold text, which a caller who works in memory does not expect to find on disk."""
    if any(hasattr(corpus, "iloc") for corpus in corpora):
        return False
    are_stored = all(isinstance(corpus, str | os.PathLike | UPath) for corpus in corpora)
    return options["work"] is not None or (out is not None and are_stored)


def filled(settings: type[Result], options: Mapping[str, Any], **others: Any) -> Result:
    """A dataclass, from the options that have its fields' names. `others` add to them or replace them."""
    names = [each.name for each in fields(settings)]  # type: ignore[arg-type]
    return settings(**{name: options[name] for name in names if name in options} | others)


def _paths_as_text(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_paths_as_text, value))
    return str(value) if isinstance(value, os.PathLike | UPath) else value
