"""`ccaudit.collect`."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ccaudit_collect.plan.draw import file_limits
from ccaudit_collect.progress.status import study_of
from ccaudit_collect.run.collection import Collected, CollectSettings, estimate_collection, run_collection
from ccaudit_collect.study.reading import load_study
from ccaudit_collect.study.years import parse_years
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.remote import reaching
from ccaudit_core.runtime.workers import Execution


class Collection(Collected):
    """What `collect` wrote or, after a dry run, what it would cost."""

    @property
    def table(self) -> pd.DataFrame:
        """Each year's documents in each target group, against the target. Empty after a dry run."""
        return pd.DataFrame(self.ledger.manifest["collection"]["yield"] if self.ledger else [])

    def __repr__(self) -> str:
        return str(self)


def collect(
    corpus: PathLike,
    *,
    study: PathLike | None = None,
    years: str | int | Iterable[int] | None = None,
    track: str = "both",
    source: PathLike | None = None,
    wet_files: int | None = None,
    blocklist: PathLike | None = None,
    dry_run: bool = False,
    requests_per_second: float | None = None,
    contact: str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    offline: bool = False,
) -> Collection:
    """Collect a study's corpus and trend from Common Crawl into the folder `corpus`.

    `study` is a study file; the default is the folder's own study, or else the ADHD/autism study. `years` are
    numbers or "2014,2019-2021", and `track` is "trend", "corpus" or "both". `source` is a folder, URL or
    s3:// address in Common Crawl's layout. `wet_files` replaces the study's limit of files a year and track.

    A stopped run goes on where it was, and a larger one reuses a smaller one's work. If some work is left
    pending, the rest is written and `Unavailable` is raised. The result shows each year's yield (`.table`)
    or, after a `dry_run`, the estimate.
    """
    with reaching(corpus, offline):
        plan = (study_of(corpus) if study is None else load_study(study)).at_rate(requests_per_second)
    settings = CollectSettings(
        plan,
        list(plan.crawls) if years is None else parse_years(years),
        file_limits(plan, track, wet_files),
        source,
        contact,
        blocklist,
        overwrite,
    )
    run = estimate_collection if dry_run else run_collection
    return Collection(**vars(run(corpus, settings, Execution(workers, scheduler, offline))))
