"""`ccaudit new-study`."""

import shlex
from typing import Annotated, Unpack

import typer

import ccaudit
from ccaudit.options.collecting import NewStudyOptions
from ccaudit.parameters import command


@command
def new_study(
    target: Annotated[
        list[str],
        typer.Option(metavar="WORDS", help='A group of terms to study, as "anxiety, anxious". Repeatable.'),
    ],
    out: Annotated[str, typer.Option(metavar="FILE", help="The study file to write.")] = "study.yaml",
    **options: Unpack[NewStudyOptions],
) -> None:
    """Write a study file for a new topic, and pick its crawls."""
    study = ccaudit.new_study(out, target, **options)
    print(f"Wrote {out}, with {len(study.terms)} terms and crawls for {', '.join(map(str, study.crawls))}.")
    print(f"Read it through, then try: ccaudit collect --study {shlex.quote(out)} --corpus corpus --dry-run")
