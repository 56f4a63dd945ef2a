"""`ccaudit.collect`."""

from typing import Unpack

from ccaudit.arguments import execution, takes_options
from ccaudit.options.collecting import CollectOptions
from ccaudit_collect.plan.settings import CollectSettings, parse_years
from ccaudit_collect.progress.status import study_of
from ccaudit_collect.run.collection import Collected, estimate_collection, run_collection
from ccaudit_collect.study.reading import load_study
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.remote import reaching


@takes_options
def collect(corpus: PathLike, **options: Unpack[CollectOptions]) -> Collected:
    """Collect a study's corpus and trend from Common Crawl into the folder `corpus`.

    `study` is a study file; the default is the folder's own study, or else the ADHD/autism study. `years` are
    numbers or "2014,2019-2021", and `track` is "trend", "corpus" or "both". `source` is a folder, URL or
    s3:// address in Common Crawl's layout. `wet_files` replaces the study's limit of files a year and track.

    A stopped run goes on where it was, and a larger one reuses a smaller one's work. If some work is left
    pending, the rest is written and `Unavailable` is raised. The result shows each year's yield (`.table`)
    or, after a `dry_run`, the estimate.
    """
    with reaching(corpus, options["offline"]):
        plan = (study_of(corpus) if options["study"] is None else load_study(options["study"])).at_rate(
            options["requests_per_second"]
        )
    settings = CollectSettings(
        plan,
        None if options["years"] is None else parse_years(options["years"]),
        options["track"].strip().lower(),
        options["wet_files"],
        options["source"],
        options["contact"],
        options["blocklist"],
        options["overwrite"],
    )
    run = estimate_collection if options["dry_run"] else run_collection
    return run(corpus, settings, execution(options))
