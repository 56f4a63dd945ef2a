"""`ccaudit.new_study`."""

from collections.abc import Iterable, Sequence

from ccaudit_collect.plan.starter import Starter, write_starter
from ccaudit_collect.study.model import Study
from ccaudit_collect.study.years import parse_years
from ccaudit_core.files.storage import PathLike


def new_study(
    out: PathLike,
    targets: str | Sequence[str],
    *,
    baselines: str | Sequence[str] = (),
    name: str | None = None,
    years: str | int | Iterable[int] | None = None,
    source: PathLike | None = None,
    collinfo: PathLike | None = None,
    offline: bool = False,
) -> Study:
    """Write a commented study file for a new topic, with one crawl a year, and return the study.

    Each of `targets` and `baselines` is a group of terms, as "anxiety, anxious". The baselines default to the
    ADHD/autism study's. Each year gets the crawl nearest 15 April whose listings and index `source` holds.
    `collinfo` is a file or URL with Common Crawl's list of crawls. An existing file is never replaced.
    """
    groups = ([each] if isinstance(each, str) else each for each in (targets, baselines))
    chosen_years = None if years is None else parse_years(years)
    return write_starter(
        out, Starter(next(groups), next(groups), name, chosen_years, source, collinfo, offline)
    )
