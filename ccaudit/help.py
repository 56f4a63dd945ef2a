"""How `--help` is laid out, with the examples that it ends in."""

from collections.abc import Iterable
from typing import Any

from typer.core import TyperGroup

FIRST_STEPS = ("demo", "datasheet --corpus pages.jsonl", "datasheet --help")


class Program(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str, list[tuple[str, str]]] = {}
        width = max(map(len, self.commands))
        for name, each in self.commands.items():
            summary = (each.help or "").splitlines()[0]
            rows.setdefault(vars(each)["rich_help_panel"], []).append((name.ljust(width), summary))
        write_sections(formatter, rows)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        write_examples(formatter, FIRST_STEPS, "Start with")


def typed_form(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    return " ".join(filter(None, (parameter.opts[0], parameter.metavar)))


def write_sections(formatter: Any, rows: dict[str, list[tuple[str, str]]]) -> None:
    for title in filter(rows.get, rows):
        with formatter.section(title):
            formatter.write_dl(rows[title], col_max=24)


def write_examples(formatter: Any, examples: Iterable[str], title: str = "Examples") -> None:
    """Unwrapped, so that each can be copied."""
    with formatter.section(title):
        formatter.write("".join(f"  ccaudit {line}\n" for line in examples))
