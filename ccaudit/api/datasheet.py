"""The main job."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, keeps_work, takes_options, work_folder
from ccaudit.idle_options import say_what_had_no_effect
from ccaudit.options.datasheet import DatasheetOptions
from ccaudit.printed_options import with_typed_options
from ccaudit_audit.engine.planning import as_cut_before, store_key
from ccaudit_audit.engine.results import Results
from ccaudit_audit.engine.run import audit, start_workers
from ccaudit_audit.engine.store import reopened_store
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.downloads import resources_wanted
from ccaudit_audit.render.answers import EXAMPLES, Answers, read_answers
from ccaudit_audit.render.destination import check_destination
from ccaudit_audit.render.own_card import OwnCard, card_in, folder_of, own_card
from ccaudit_audit.render.privacy import publishable
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.sources.opening import open_subject
from ccaudit_audit.sources.unasked import without_futile_what_if
from ccaudit_core.files.storage import PathLike
from ccaudit_core.net.resources import announce_downloads
from ccaudit_core.runtime.progress import log


@takes_options
def datasheet(
    corpus: Any, out: PathLike | None = "datasheet", **options: Unpack[DatasheetOptions]
) -> Results:
    """Document a corpus: where its text comes from, what it says, and what was excluded.

    `corpus` is a corpus folder, a file, a folder of files, a glob, an `hf://` data set, a `datasets` data set
    or a pandas DataFrame. The datasheet is written to `out`; with None, nothing is written. `scheduler` is a
    Dask client or a scheduler's address.

    Returns the results: `.tables` are DataFrames by name, and `.facts` the headline numbers by section.
    """
    if out is None:
        subject = open_for_datasheet(corpus, options)
        return measured(subject, corpus, out, options)
    check_destination(out)
    Templates(options["templates"])  # A wrong folder is refused before the long work.
    subject = open_for_datasheet(corpus, options, read_answers(out, options["answers"]))
    card = _own_card(subject, options["card"])
    start_workers(subject, work_folder(options))
    from ccaudit_audit.render import output  # Late: drawing needs libraries that are slow to import.

    results = measured(subject, corpus, out, options)
    keep = keeps_work(options, out, corpus)
    with reopened_store(work_folder(options), store_key(subject)) if keep else nullcontext() as store:
        output.write_datasheet(results, out, options["answers"], options["templates"], card, store)
    return results


def open_for_datasheet(corpus: Any, options: Mapping[str, Any], answers: Answers | None = None) -> Subject:
    examples = tuple(answers[EXAMPLES].splitlines()) if answers else ()
    settings = replace(audit_settings(options), examples=examples)
    announce_downloads(resources_wanted(settings), settings.offline)
    return as_cut_before(partial(open_subject, corpus, settings), execution(options), work_folder(options))


def measured(subject: Subject, corpus: Any, out: PathLike | None, options: Mapping[str, Any]) -> Results:
    keep = keeps_work(options, out, corpus)
    for_one_worker = partial(open_subject, corpus, subject.settings, replace(subject.execution, workers=1))
    subject = without_futile_what_if(subject, for_one_worker)
    results = audit(subject, work_folder(options), keep=keep)
    say_what_had_no_effect(results, subject, options)
    return publishable(with_typed_options(results, corpus, options))


def _own_card(subject: Subject, named: PathLike | None) -> OwnCard:
    """The card of a corpus folder describes an export, which is to lie beside the card."""
    if subject.manifest:
        return replace(own_card(named, None), to_corpus="")
    if named is None and subject.corpus.location.startswith("hf://"):
        log.info("To keep your data set's own card in card/README.md, download it and name it with --card.")
    return own_card(named or card_in(subject.corpus.location), folder_of(subject.corpus.location))
