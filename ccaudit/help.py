"""How `--help` is laid out, with the examples that it ends in."""

from typing import Any

from typer.core import TyperGroup

# Each heading, by the first command under it.
COMMAND_HEADINGS = {
    "demo": "Audit a corpus",
    "export": "Act on an audit",
    "review": "Gather more for a datasheet",
    "build": "Make a corpus",
    "resources": "This machine",
}
EXAMPLES = {
    "ccaudit": ["demo", "datasheet --corpus pages.jsonl", "datasheet --help"],
    "demo": ["demo try-it"],
    "datasheet": [
        "datasheet --corpus pages.jsonl",
        "datasheet --corpus output --excluded removed",
        "datasheet --corpus data --remove-if 'score < 3' --by language",
        "datasheet --corpus 'hf://allenai/c4?config=en&split=train' --read 5GB",
    ],
    "explore": ["explore --corpus output --excluded removed"],
    "search": [
        "search --corpus data 'autis\\w+' --concordance",
        "search --corpus output --excluded removed --stage 3_quality",
        "search --corpus data --contaminated --format csv",
    ],
    "export": [
        "export --corpus data --without leaks.csv --out clean.jsonl.gz",
        "export --corpus corpus --variant study --out study.parquet",
    ],
    "check": [
        "check datasheet --list",
        "check datasheet --require 'overview.documents >= 1000'",
        "check new --against old --require 'ratio.overview.tokens > 95%'",
    ],
    "compare": [
        "compare old.jsonl new.jsonl",
        "compare corpus:noblocklist corpus:en",
        "compare old-datasheet datasheet",
    ],
    "review": ["review --corpus corpus --out review.xlsx", "review --labels review.xlsx"],
    "lookup": ["lookup --corpus data --sample 200"],
    "probe": ["probe --model google/flan-t5-base --sample 4200"],
    "build": ["build pages.warc.wet.gz --corpus corpus"],
    "new-study": ["new-study --target 'anxiety, anxious' --years 2018-2024"],
    "collect": ["collect --corpus corpus --dry-run", "collect --corpus corpus --study study.yaml"],
    "status": ["status --corpus corpus"],
    "verify": ["verify --corpus corpus"],
    "rebuild": ["rebuild pointers.jsonl.gz --corpus corpus"],
    "resources": ["resources --fetch", "resources --check"],
    "cache": ["cache --clear"],
}


class Program(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows: list[tuple[str, list[tuple[str, str]]]] = []
        width = max(map(len, self.commands))
        for name, each in self.commands.items():
            if name in COMMAND_HEADINGS:
                rows.append((COMMAND_HEADINGS[name], []))
            rows[-1][1].append((name.ljust(width), (each.help or "").splitlines()[0]))
        write_sections(formatter, dict(rows))

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        write_examples(formatter, "ccaudit", "Start with")


def write_options(formatter: Any, parameters: list[Any]) -> None:
    """Under their headings, the command's own first."""
    rows: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
    for each in parameters:
        own = "Arguments" if each.param_type_name == "argument" else "Options"
        meaning_in_full = meaning(each) + " Required." * (each.required and own == "Options")
        rows.setdefault(each.rich_help_panel or own, []).append((typed_form(each), meaning_in_full))
    write_sections(formatter, rows)


def typed_form(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    return " ".join(filter(None, (parameter.opts[0], parameter.metavar)))


def meaning(parameter: Any) -> str:
    return str(parameter.help) + (f" Default: {parameter.default}." if parameter.default else "")


def write_sections(formatter: Any, rows: dict[str, list[tuple[str, str]]]) -> None:
    for title in filter(rows.get, rows):
        with formatter.section(title):
            formatter.write_dl(rows[title], col_max=24)


def write_examples(formatter: Any, name: str, title: str = "Examples") -> None:
    """Unwrapped, so that each can be copied."""
    with formatter.section(title):
        formatter.write("".join(f"  ccaudit {line}\n" for line in EXAMPLES[name]))
