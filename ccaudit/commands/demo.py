"""`ccaudit demo`."""

from pathlib import Path
from typing import Annotated

import typer

import ccaudit
from ccaudit.parameters import command


@command
def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="Where corpus/ and datasheet/ are written.")
    ] = Path(),
    collect_only: Annotated[bool, typer.Option("--collect-only", help="Write no datasheet.")] = False,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Worker processes.")] = 1,
) -> None:
    """Try it all on a made-up crawl, with no network.

    Collects corpus/ and writes its datasheet/.
    """
    ccaudit.demo(folder, datasheet=not collect_only, workers=workers)
    typer.echo(f"The made-up corpus is in {folder / 'corpus'}.")
    if not collect_only:
        typer.echo(f"Open {folder / 'datasheet' / 'datasheet.html'} to read its datasheet.")
