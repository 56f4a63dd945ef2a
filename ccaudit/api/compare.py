"""Two corpora side by side."""

from collections.abc import Sequence
from typing import Any

from ccaudit_audit.comparison.pair import open_pair
from ccaudit_audit.comparison.run import compare_pair
from ccaudit_audit.engine.results import Results
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.render.destination import check_destination
from ccaudit_audit.render.templates import Templates
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.runtime.workers import Execution


def compare(
    a: Any,
    b: Any,
    out: PathLike | None = "comparison",
    *,
    terms: Sequence[str] = (),
    templates: PathLike | None = None,
    sample: int = AuditSettings.sample,
    seed: int = AuditSettings.seed,
    text_field: str | None = None,
    url_field: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    work: PathLike | None = None,
    offline: bool = False,
) -> Results:
    """Set two corpora, variants or versions side by side, with intervals on the differences (B less A).

    `a` and `b` are anything that `datasheet` reads; `"corpus:en"` names a variant of a corpus folder. Where
    one is part of the other, the results also hold the excluded view of the documents that the smaller lacks.
    The page and its tables are written to `out`; with None, nothing is written.
    """
    settings = AuditSettings(
        reading=ReadOptions(text_field, url_field, encoding, skip_bad),
        terms=(terms,) if isinstance(terms, str) else tuple(terms),
        sample=sample,
        seed=seed,
        offline=offline,
    )
    if out is not None:
        check_destination(out, ["comparison.html", "comparison.md", "results.json"])
        Templates(templates)  # A wrong folder is refused before the long work.
    pair = open_pair((a, b), settings, Execution(workers, scheduler, offline))
    results = compare_pair(pair, None if work is None else locate(work))
    if out is not None:
        from ccaudit_audit.render.output import write_page

        write_page(results, out, "comparison", templates)
    return results
