"""`ccaudit lookup`."""

from typing import Unpack

import typer

import ccaudit
from ccaudit.options.lookup import LookupOptions
from ccaudit.parameters import CorpusPath, command


@command
def lookup(corpus: CorpusPath, **options: Unpack[LookupOptions]) -> None:
    """Find when pages were first archived, and where they are hosted.

    Sends the sampled URLs to the Internet Archive, and their hosts to DNS. Later datasheets use the answers.
    """
    found = ccaudit.lookup(corpus, **options)
    typer.echo(
        f"Of {found.sampled:,} sampled documents: {found.archived:,} archived, {found.never_archived:,} "
        f"never archived, {found.blocked:,} blocked, {found.could_not_ask:,} could not ask."
    )
    if found.resolved:
        typer.echo(f"DNS gave an address for {found.resolved:,}.")
    if found.could_not_ask:
        typer.echo("Run the same command again to ask about those that are missing.")
    typer.echo("The next ccaudit datasheet on this corpus will use the answers.")
