"""The functions that make a corpus folder, and look after one."""

from collections.abc import Sequence
from typing import Any, Unpack

import pandas as pd

from ccaudit.arguments import audit_settings, execution, filled, takes_options
from ccaudit.options.making import BuildOptions, CollectOptions, NewStudyOptions, RebuildOptions
from ccaudit.options.running import WorkerOptions
from ccaudit_collect.build.run import BuildSettings, build_ledger
from ccaudit_collect.crawl.source import source_at
from ccaudit_collect.plan.settings import CollectSettings, parse_years
from ccaudit_collect.plan.starter import Starter, write_starter
from ccaudit_collect.progress.status import Status, read_status, study_of
from ccaudit_collect.rebuild.pointer_file import read_pointers
from ccaudit_collect.rebuild.run import Rebuilt, rebuild_corpus
from ccaudit_collect.run.collection import Collected, estimate_collection, run_collection
from ccaudit_collect.study.model import Study
from ccaudit_collect.study.reading import load_study
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.filters.c4.rules import rule_set
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.checking import Verification, check_ledger
from ccaudit_core.ledger.writing import require_free_or_ours
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.remote import reaching
from ccaudit_core.runtime.notebook import notebook_html


class Built(Ledger):
    """The corpus that `build` wrote."""

    @property
    def table(self) -> pd.DataFrame:
        """The documents that were read, and those in each variant."""
        counts = {"read": self.manifest["documents"], **self.manifest["variants"]}
        return pd.DataFrame(counts.items(), columns=["variant", "documents"])

    def __repr__(self) -> str:
        return "\n".join(f"{name:<12}{count:>14,} documents" for name, count in self.table.to_numpy())

    def _repr_html_(self) -> str:
        return notebook_html("", {str(self.folder): self.table})


@takes_options
def build(inputs: Any, corpus: PathLike, **options: Unpack[BuildOptions]) -> Built:
    """Judge every page of the inputs by C4's rules, and write them all to the folder `corpus`.

    `inputs` are WET, WARC or corpus files, folders or globs; or a `Dataset` or DataFrame.
    `rules` is "paper" (as Dodge et al. 2021 summarise them) or "released" (as Google's code ran them); the
    three thresholds default to the rule set's own. A stopped run goes on where it was. A folder built from
    other inputs or settings is refused unless `overwrite` is true.

    The result's `.table` counts the documents in `noclean`, `noblocklist` and `en`.
    """
    rules = rule_set(options["rules"], options["min_english"], options["min_words"], options["min_sentences"])
    settings = filled(BuildSettings, options, rules=rules, reading=audit_settings(options).reading)
    given = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    return Built(**vars(build_ledger(given, corpus, settings, execution(options))))


@takes_options
def new_study(out: PathLike, targets: Sequence[str], **options: Unpack[NewStudyOptions]) -> Study:
    """Write a commented study file for a new topic, with one crawl a year, and return the study.

    Each of `targets` and `baselines` is a group of terms, as "anxiety, anxious". The baselines default to the
    ADHD/autism study's. Each year gets the crawl nearest 15 April whose listings and index `source` holds.
    `collinfo` is a file or URL with Common Crawl's list of crawls. An existing file is never replaced.
    """
    return write_starter(out, filled(Starter, options, targets=targets, years=parse_years(options["years"])))


@takes_options
def collect(corpus: PathLike, **options: Unpack[CollectOptions]) -> Collected:
    """Collect a study's corpus and trend from Common Crawl into the folder `corpus`.

    `study` is a study file; the default is the folder's own study, or else the ADHD/autism study. `years` are
    numbers or "2014,2019-2021", and `track` is "trend", "corpus" or "both". `source` is a folder, URL or
    s3:// address in Common Crawl's layout. `wet_files` replaces the study's limit of files a year and track.
    `fetch` is "pages" or "files": a request for each page, or a stream of each WARC file.

    A stopped run goes on where it was, and a larger one reuses a smaller one's work. If some work is left
    pending, the rest is written and `Unavailable` is raised. The result shows each year's yield (`.table`)
    or, after a `dry_run`, the estimate.
    """
    with reaching(corpus, options["offline"]):
        study = study_of(corpus) if options["study"] is None else load_study(options["study"])
    study = study.at_rate(options["requests_per_second"])
    years, track = parse_years(options["years"]), options["track"].strip().lower()
    fetch = options["fetch"].strip().lower()
    settings = filled(CollectSettings, options, study=study, years=years, track=track, fetch=fetch)
    run = estimate_collection if options["dry_run"] else run_collection
    return run(corpus, settings, execution(options))


@takes_options
def status(corpus: PathLike) -> Status:
    """How far a collection has come, and each year's yield against its target (`.table`).

    It changes nothing, and works while `collect` is running.
    """
    with reaching(corpus, offline=False):
        return read_status(corpus)


@takes_options
def verify(corpus: PathLike, **options: Unpack[WorkerOptions]) -> Verification:
    """Check each file of a corpus folder against the manifest's sizes, checksums and counts.

    The result's `faults` name every file that is missing, damaged or out of place; `ok` means there are none.
    """
    with reaching(corpus, options["offline"]):
        ledger = Ledger.from_manifest(corpus)
    return check_ledger(ledger, execution(options))


@takes_options
def rebuild(pointers: PathLike, corpus: PathLike, **options: Unpack[RebuildOptions]) -> Rebuilt:
    """Make a study's corpus again in the folder `corpus`, from a file that `export(pointers=True)` wrote.

    A stopped run goes on where it was. The result counts the `.documents`, and the pages that are
    `.withheld`, `.gone` or `.pending` or whose text `.differs`. Without any of the last three, it is `.ok`.
    """
    with reaching(pointers, options["offline"]):
        file = read_pointers(pointers)
    if options["source"] is None and not file.is_of_common_crawl:
        raise InputError(f"{pointers} points into another source than Common Crawl. Name it with --source.")
    requests = file.study.at_rate(options["requests_per_second"]).requests
    source = source_at(options["source"], requests, options["contact"], options["offline"])
    leave_out = DocumentList.read(options["without"], unique_record_ids=True)
    with reaching(corpus, options["offline"]):
        require_free_or_ours(locate(corpus))
    return rebuild_corpus(file, corpus, source, leave_out, options["overwrite"], execution(options))
