"""Turns declared options into the parameters of a Typer command."""

from collections import Counter
from collections.abc import Callable
from inspect import Parameter, signature
from types import GenericAlias, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import typer
from typer.core import TyperCommand

from ccaudit.help import typed_form, write_examples, write_sections
from ccaudit.options.declaring import Option, split_signature
from ccaudit_core.errors import InputError

CorpusPath = Annotated[
    str,
    typer.Option(
        metavar="PATH",
        help="A file, folder or glob (JSON Lines, Parquet, CSV, WARC, text and more), an hf:// data set, or "
        "a corpus folder that build or collect wrote.",
    ),
]


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep only the last value of an option that is given twice."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InputError(
                    f"{option.opts[0]} is given {times} times, and takes one value. Give it once."
                )
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        needed = [each for each in self.params if each.required or each.param_type_name == "argument"]
        return [*map(typed_form, needed), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Under their headings, the command's own first."""
        parameters: list[Any] = self.get_params(ctx)
        rows: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in parameters:
            own = "Arguments" if each.param_type_name == "argument" else "Options"
            meaning = each.help + f" Default: {each.default}." * bool(each.default)
            meaning += " Required." * (each.required and own == "Options")
            rows.setdefault(each.rich_help_panel or own, []).append((typed_form(each), meaning))
        write_sections(formatter, rows)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        write_examples(formatter, (self.epilog or "").splitlines())


class Commands:
    """Those under one heading of `ccaudit --help`."""

    def __init__(self, heading: str) -> None:
        self.heading, self.app = heading, typer.Typer()

    def add(self, *examples: str) -> Callable[[Callable[..., None]], None]:
        """Typer reads a function's signature, so the options behind `**options` are spelt out there."""

        def register(function: Callable[..., None]) -> None:
            own, options = split_signature(function)
            parameters = [*own, *map(_parameter, options)]
            vars(function)["__signature__"] = signature(function).replace(parameters=parameters)
            self.app.command(cls=Command, epilog="\n".join(examples), rich_help_panel=self.heading)(function)

        return register


def _parameter(each: Option) -> Parameter:
    option = typer.Option(
        each.flag,
        metavar=each.metavar,
        help=each.help + " Repeatable." * each.is_repeatable,
        min=each.minimum,
        rich_help_panel=each.heading,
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
