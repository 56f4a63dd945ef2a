"""How an option is declared. The program reads this as it starts, so nothing here imports a large library."""

import ast
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import Parameter, getsource, signature
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_origin

if TYPE_CHECKING:
    from ccaudit_core.files.storage import PathLike as PathLike
else:
    PathLike = str | os.PathLike

Group = TypeVar("Group", bound=type)


@dataclass(eq=False)
class Option:
    """Annotates a type. A `bool` is a flag, and a `Sequence` can be given several times."""

    metavar: str | None = None
    default: Any = None
    """It is False for a flag, and empty for a `Sequence`."""
    flag: str = ""
    """Left out, it is the name with hyphens, and without its plural s if repeatable: `--term` for `terms`."""
    minimum: int | None = None
    printed: bool = True
    """Whether the commands that a datasheet prints keep it, if they take it."""
    is_path: bool | None = None
    """Paths are shortened when published, and must be local offline. Left out, its type tells."""
    sections: tuple[str, ...] = ()
    """Those of a datasheet that read it, where no others do."""
    derives: str | None = None
    """The field that reads it too."""
    name: str = field(init=False)
    kind: Any = field(init=False)
    help: str = field(init=False)
    heading: str = field(init=False)

    @property
    def is_repeatable(self) -> bool:
        return get_origin(self.kind) is Sequence

    def complete(self, name: str, kind: Any, help: str, heading: str) -> None:
        self.name, self.kind, self.help, self.heading = name, kind, help, heading
        typed = name.removesuffix("s") if self.is_repeatable else name
        self.flag = self.flag or f"--{typed.replace('_', '-')}"
        self.default = () if self.is_repeatable else False if kind is bool else self.default
        self.is_path = _takes_paths(kind) if self.is_path is None else self.is_path


def _takes_paths(kind: Any) -> bool:
    return kind is os.PathLike or any(map(_takes_paths, get_args(kind)))


def option_group(heading: str = "", printed: bool = True) -> Callable[[Group], Group]:
    """Completes a group's own options. `--help` lists them under `heading`, each with its docstring."""

    def complete(group: Group) -> Group:
        for entry, after in pairwise(_class_bodies(group.__module__)[group.__name__]):
            match entry, after:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(docstring))):
                    kind, option = get_args(group.__annotations__[name])
                    option.complete(name, kind, " ".join(docstring.split()), heading)
                    option.printed &= printed
        return group

    return complete


@cache
def _class_bodies(module: str) -> dict[str, list[ast.stmt]]:
    """Python keeps no docstring of an attribute, so it is read from the source."""
    statements = ast.parse(getsource(sys.modules[module])).body
    return {each.name: each.body for each in statements if isinstance(each, ast.ClassDef)}


def declared(group: Any) -> list[Option]:
    return [get_args(annotation)[1] for annotation in group.__annotations__.values()]


def split_signature(function: Callable[..., Any]) -> tuple[list[Parameter], list[Option]]:
    """A function's own parameters, and the options that its `**options: Unpack[...]` stands for."""
    own = list(signature(function).parameters.values())
    if own and own[-1].kind is Parameter.VAR_KEYWORD:
        return own[:-1], declared(get_args(own[-1].annotation)[0])
    return own, []


def printed_choices(group: Any, values: Mapping[str, Any]) -> list[Option]:
    """The options that were given another value than their default, and that bear on a result."""
    return [each for each in declared(group) if each.printed and values[each.name] != each.default]
