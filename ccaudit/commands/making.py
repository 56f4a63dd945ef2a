"""The commands that make a corpus folder, and look after one."""

import shlex
from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import ccaudit
from ccaudit.options.making import BuildOptions, CollectOptions, NewStudyOptions, RebuildOptions
from ccaudit.options.running import WorkerOptions
from ccaudit.parameters import Commands

FolderToWrite = Annotated[str, Option(metavar="DIR", help="The corpus folder to write, or to go on with.")]

commands = Commands("Make a corpus")


@commands.add("build pages.warc.wet.gz --corpus corpus")
def build(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="WET, WARC or corpus files, folders or globs.")
    ],
    corpus: Annotated[str, Option(metavar="DIR", help="The corpus folder to write.")],
    **options: Unpack[BuildOptions],
) -> None:
    """Clean any corpus by the rules of C4, a well-known web corpus.

    Writes a corpus folder that holds every page with each rule's verdict. Its variants are noclean (the
    English pages), noblocklist (those that pass the cleaning rules) and en (also the blocklist).
    """
    built = ccaudit.build(inputs, corpus, **options)
    print(built)
    print(f"Wrote {corpus}. To see what each rule removed, give that folder to ccaudit datasheet --corpus.")


@commands.add("new-study --target 'anxiety, anxious' --years 2018-2024")
def new_study(
    target: Annotated[
        list[str],
        Option(metavar="WORDS", help='A group of terms to study, as "anxiety, anxious". Repeatable.'),
    ],
    out: Annotated[str, Option(metavar="FILE", help="The study file to write.")] = "study.yaml",
    **options: Unpack[NewStudyOptions],
) -> None:
    """Write a study file for a new topic, and pick its crawls."""
    study = ccaudit.new_study(out, target, **options)
    print(f"Wrote {out}, with {len(study.terms)} terms and crawls for {', '.join(map(str, study.crawls))}.")
    print(f"Read it through, then try: ccaudit collect --study {shlex.quote(out)} --corpus corpus --dry-run")


@commands.add("collect --corpus corpus --dry-run", "collect --corpus corpus --study study.yaml")
def collect(corpus: FolderToWrite, **options: Unpack[CollectOptions]) -> None:
    """Collect a study's corpus and trend from Common Crawl.

    Run it again to go on, or to extend the corpus.
    """
    collected = ccaudit.collect(corpus, **options)
    print(collected)
    if not options["dry_run"]:
        print(f"Wrote {corpus}. To document it, give that folder to ccaudit datasheet --corpus.")


@commands.add("status --corpus corpus")
def status(corpus: Annotated[str, Option(metavar="DIR", help="The folder that collect writes.")]) -> None:
    """Show how far collect has come, and how many pages it has kept."""
    print(ccaudit.status(corpus))


@commands.add("verify --corpus corpus")
def verify(
    corpus: Annotated[str, Option(metavar="DIR", help="A folder that build or collect wrote.")] = "corpus",
    **options: Unpack[WorkerOptions],
) -> None:
    """Check that a corpus folder is whole and undamaged.

    Names each missing or damaged file, and then exits with status 1.
    """
    result = ccaudit.verify(corpus, **options)
    print(result)
    raise typer.Exit(0 if result.ok else 1)


@commands.add("rebuild pointers.jsonl.gz --corpus corpus")
def rebuild(
    pointers: Annotated[str, Argument(metavar="POINTERS", help="A file from export --pointers.")],
    corpus: FolderToWrite,
    **options: Unpack[RebuildOptions],
) -> None:
    """Fetch a study's corpus again, from a release without text.

    Exits with status 1 if any page differs, is gone or could not be read.
    """
    result = ccaudit.rebuild(pointers, corpus, **options)
    print(result)
    raise typer.Exit(0 if result.ok else 1)
