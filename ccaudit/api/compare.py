"""Two corpora side by side."""

from functools import partial
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, keeps_work, takes_options, work_folder
from ccaudit.options.datasheet import CompareOptions
from ccaudit_audit.comparison.pair import open_pair
from ccaudit_audit.comparison.run import compare_pair
from ccaudit_audit.engine.planning import as_cut_before
from ccaudit_audit.engine.results import Results
from ccaudit_audit.render.destination import check_destination
from ccaudit_audit.render.privacy import publishable
from ccaudit_audit.render.templates import Templates
from ccaudit_core.files.storage import PathLike


@takes_options
def compare(
    a: Any, b: Any, out: PathLike | None = "comparison", **options: Unpack[CompareOptions]
) -> Results:
    """Set two corpora, variants or versions side by side, with intervals on the differences (B less A).

    `a` and `b` are anything that `datasheet` reads; `"corpus:en"` names a variant of a corpus folder. Where
    one is part of the other, the results also hold the excluded view of the documents that the smaller lacks.
    The page and its tables are written to `out`; with None, nothing is written.
    """
    settings = audit_settings(options)
    if out is not None:
        check_destination(out, ["comparison.html", "comparison.md", "results.json"])
        Templates(options["templates"])  # A wrong folder is refused before the long work.
    work = work_folder(options)
    pair = as_cut_before(partial(open_pair, (a, b), settings), execution(options), work)
    results = publishable(compare_pair(pair, work, keeps_work(options, out, a, b)))
    if out is not None:
        from ccaudit_audit.render.output import write_page

        write_page(results, out, "comparison", options["templates"])
    return results
