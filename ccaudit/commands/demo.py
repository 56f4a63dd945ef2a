from pathlib import Path
from typing import Annotated

import typer

import ccaudit

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="Where corpus/ and datasheet/ are written.")] = Path(),
    collect_only: Annotated[bool, typer.Option("--collect-only", help="Write no datasheet.")] = False,
) -> None:
    """Collect a corpus from a made-up crawl and write its datasheet. Needs no network."""
    ccaudit.demo(folder, datasheet=not collect_only)
    typer.echo(f"The made-up corpus is in {folder / 'corpus'}.")
    if not collect_only:
        typer.echo(f"Open {folder / 'datasheet' / 'datasheet.html'} to read its datasheet.")
