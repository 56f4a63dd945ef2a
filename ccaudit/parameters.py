"""Turns declared options into the parameters of a Typer command."""

from collections.abc import Callable
from inspect import Parameter, signature
from types import GenericAlias, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import typer

from ccaudit.options.declaring import Declared, split_signature

CorpusPath = Annotated[
    str,
    typer.Option(
        metavar="PATH", help="A corpus folder, a file, a folder of files, a glob or an hf:// data set."
    ),
]
CorpusFolder = Annotated[str, typer.Option(metavar="DIR", help="A folder that build or collect wrote.")]


def command(function: Callable[..., None]) -> typer.Typer:
    """Typer reads a function's signature, so the options that `**options` stands for are spelt out there."""
    own, options = split_signature(function)
    vars(function)["__signature__"] = signature(function).replace(
        parameters=[*own, *map(_parameter, options)]
    )
    app = typer.Typer()
    app.command()(function)
    return app


def _parameter(each: Declared) -> Parameter:
    option = typer.Option(
        each.flag,
        metavar=each.option.metavar,
        help=each.option.help + " Repeatable." * each.is_repeatable,
        min=each.option.minimum,
        rich_help_panel=each.option.heading,
    )
    kind = (
        GenericAlias(list, _typed_as(get_args(each.kind)[0])) if each.is_repeatable else _typed_as(each.kind)
    )
    default = None if each.is_repeatable else each.default
    return Parameter(each.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


def _typed_as(kind: Any) -> type:
    """Of the types that the API takes for an option, the command line takes the first."""
    first = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
    return first if first in (bool, int, float) else str
