"""The `ccaudit` program."""

import errno
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

import ccaudit
from ccaudit.advice import for_command
from ccaudit.commands import acting, auditing, gathering, machine, making
from ccaudit.help import Program
from ccaudit_core.errors import CcauditError
from ccaudit_core.runtime.memory import tune_memory

INTERRUPTED = 130

app = typer.Typer(
    help="Document what is in a web corpus and what was thrown out of it.",
    cls=Program,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"ccaudit {ccaudit.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


for _module in (auditing, acting, gathering, making, machine):
    app.add_typer(_module.commands.app)


class PlainLines(logging.Formatter):
    """Messages name files, terms and URLs, which could hold a terminal's control codes."""

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(as_shown, super().format(record).split("\n")))


def main() -> None:
    tune_memory()
    log = logging.getLogger("ccaudit")
    handler = logging.StreamHandler()
    handler.setFormatter(PlainLines())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with _stopping_on_signals():
            # Typer cannot see quotes on Windows, and would turn `--term 'autis*'` into a file's name.
            app(windows_expand_args=False)
    except CcauditError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        # A library may have filled the temporary folder while the file named was being written.
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Make room there and in the temporary folder (TMPDIR)" if is_full else "Mend that"
        _fail(
            f"{place}{error.strerror or error}. {remedy}, and run the command again; finished work is kept."
        )
    except MemoryError:
        _fail("Out of memory. Allow each process 2 GB, or give fewer --workers, and run the command again.")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            print("Stopped. Run the same command again to go on from here.", file=sys.stderr)
        raise


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """Ctrl-C and SIGTERM, which job schedulers send, both stop a run and let it clear up.

    Compiled libraries turn an interrupt into errors of their own, which are then no news to the user.
    """
    received = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except (Exception, KeyboardInterrupt):
        if received:
            sys.exit(INTERRUPTED)
        raise


def _fail(message: str) -> None:
    sys.exit(f"Error: {as_shown(message)}")


def as_shown(line: str) -> str:
    """With only printable characters, and with no advice that the running command cannot take."""
    if "--" in line:
        commands = typer.main.get_group(app).commands
        flags = {name: [flag for each in own.params for flag in each.opts] for name, own in commands.items()}
        if command := next((word for word in sys.argv[1:] if word in flags), None):
            line = for_command(line, command, flags)
    return "".join(character if character.isprintable() else " " for character in line)
