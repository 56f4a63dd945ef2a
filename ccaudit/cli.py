"""The `ccaudit` program."""

import importlib
import logging
import pkgutil
import sys

import typer

import ccaudit.commands
from ccaudit_core.errors import CcauditError

app = typer.Typer(
    help="Document what is in a web corpus and what was thrown out of it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in pkgutil.iter_modules(ccaudit.commands.__path__):
    app.add_typer(importlib.import_module(f"ccaudit.commands.{_module.name}").app)


def main() -> None:
    log = logging.getLogger("ccaudit")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except CcauditError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(
            f"{place}{error.strerror or error}. Mend that and run the command again; finished work is kept."
        )
    except MemoryError:
        _fail("Out of memory. Allow each process 2 GB, or give fewer --workers, and run the command again.")
    except SystemExit as stop:
        if stop.code == 130:
            print("Stopped. Run the same command again to go on from here.", file=sys.stderr)
        raise


def _fail(message: str) -> None:
    printable = "".join(character if character.isprintable() else " " for character in message)
    sys.exit(f"Error: {printable}")
