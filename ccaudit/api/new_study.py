"""`ccaudit.new_study`."""

from collections.abc import Sequence
from typing import Unpack

from ccaudit.arguments import takes_options
from ccaudit.options.collecting import NewStudyOptions
from ccaudit_collect.plan.settings import parse_years
from ccaudit_collect.plan.starter import Starter, write_starter
from ccaudit_collect.study.model import Study
from ccaudit_core.files.storage import PathLike


@takes_options
def new_study(out: PathLike, targets: str | Sequence[str], **options: Unpack[NewStudyOptions]) -> Study:
    """Write a commented study file for a new topic, with one crawl a year, and return the study.

    Each of `targets` and `baselines` is a group of terms, as "anxiety, anxious". The baselines default to the
    ADHD/autism study's. Each year gets the crawl nearest 15 April whose listings and index `source` holds.
    `collinfo` is a file or URL with Common Crawl's list of crawls. An existing file is never replaced.
    """
    starter = Starter(
        [targets] if isinstance(targets, str) else targets,
        options["baselines"],
        options["name"],
        None if options["years"] is None else parse_years(options["years"]),
        options["source"],
        options["collinfo"],
        options["offline"],
    )
    return write_starter(out, starter)
