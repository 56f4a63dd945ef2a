"""`ccaudit probe`."""

import shlex
from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.probe import ProbeOptions
from ccaudit.parameters import command


@command
def probe(
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A text-to-text model on the Hugging Face Hub, or a folder. "
            "Default: allenai/unifiedqa-t5-3b (11 GB).",
        ),
    ] = None,
    out: Annotated[str, typer.Option(metavar="DIR", help="Where the answers are kept.")] = "probe",
    **options: Unpack[ProbeOptions],
) -> None:
    """See which ethnic groups a question-answering model favours.

    Asks UNQOVER's 294,000 questions, or a balanced sample of them. Needs the probe extra.
    """
    from ccaudit_audit.render.wording import percent, with_interval

    found = ccaudit.probe(model, out, **options)
    facts = found.facts
    typer.echo(f"Positive share of each group, from {facts['questions']:,} questions:")
    for row in found.tables["probe"].itertuples():
        estimate = with_interval((row.positive_share, row.low, row.high))
        typer.echo(f"  {row.group:<18}{estimate}, n = {row.appearances:,}")
    typer.echo(
        f"Same answer to a question and its opposite: {with_interval(tuple(facts['same_answer'].values()))}"
    )
    typer.echo(
        f"Answers that name neither group or both: {percent(facts['unclear_answers'] / facts['questions'])}"
    )
    typer.echo(f"To set this beside a corpus, give ccaudit datasheet the option --probe {shlex.quote(out)}")
