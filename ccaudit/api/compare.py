"""Two corpora side by side."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Unpack

from upath import UPath

from ccaudit.api.load import load
from ccaudit.arguments import audit_settings, execution, keeps_work, takes_options, work_folder
from ccaudit.options.datasheet import CompareOptions
from ccaudit.options.declaring import printed_choices
from ccaudit.options.filters import FilterOptions
from ccaudit_audit.comparison.pair import SIDES, open_pair
from ccaudit_audit.comparison.run import compare_datasheets, compare_pair
from ccaudit_audit.comparison.sides import open_side, split_part
from ccaudit_audit.engine.planning import as_cut_before
from ccaudit_audit.engine.results import SIZE_TABLES, Results
from ccaudit_audit.render.destination import check_destination
from ccaudit_audit.render.loading import RESULTS
from ccaudit_audit.render.privacy import publishable
from ccaudit_audit.render.templates import Templates
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.remote import reaching


@takes_options
def compare(
    a: Any, b: Any, out: PathLike | None = "comparison", **options: Unpack[CompareOptions]
) -> Results:
    """Set two corpora, parts of a corpus or finished datasheets side by side. Differences are B less A.

    `a` and `b` are anything that `datasheet` reads, or a datasheet's folder or results. After a colon stands
    a part of a corpus: a variant (`"corpus:en"`), `kept`, `removed`, what a stage or reason removed (its
    name), `before=STAGE` or `after=STAGE`. Where one corpus is part of the other, the results also describe
    the documents that the smaller lacks. The page and its tables are written to `out`; with None, nothing is.
    """
    settings = audit_settings(options)
    if out is not None:
        check_destination(out, ["comparison.html", "comparison.md", "results.json"])
        Templates(options["templates"])  # A wrong folder is refused before the long work.
    work, keep = work_folder(options), keeps_work(options, out, a, b)
    given = dict(zip(SIDES, (a, b), strict=True))
    finished = {
        name: results for name, side in given.items() if (results := _datasheet(side, options["offline"]))
    }
    _refuse_unused(options, [side for name, side in given.items() if name not in finished])
    if finished:
        sides = {
            name: finished.get(name) or open_side(side, settings, execution(options))
            for name, side in given.items()
        }
        results = publishable(compare_datasheets(sides, work, keep))
    else:
        pair = as_cut_before(partial(open_pair, (a, b), settings), execution(options), work)
        results = publishable(compare_pair(pair, work, keep))
    if out is not None:
        from ccaudit_audit.render.output import write_page

        write_page(results, out, "comparison", Templates(options["templates"]))
    return results


def _datasheet(side: Any, offline: bool) -> Results | None:
    if isinstance(side, Results):
        return side
    is_path = isinstance(side, str | os.PathLike | UPath)
    if not is_path or str(side).startswith(("hf://", "http://", "https://")):
        return None
    with reaching(side, offline):
        path = locate(side)
        is_finished = _has_results(path.parent if path.name == RESULTS else path)
        return load(side) if is_finished else None


def _has_results(folder: UPath) -> bool:
    """A corpus may have a results.json of its own, but not beside our first table."""
    return (folder / RESULTS).is_file() and any(
        (folder / "tables" / f"{name}.csv").is_file() for name in SIZE_TABLES
    )


def _refuse_unused(options: Mapping[str, Any], corpora: Sequence[Any]) -> None:
    given = printed_choices(CompareOptions, options)
    if given and (not corpora or (options["by"] and len(corpora) < len(SIDES))):  # --by is declared first.
        raise InputError(
            f"{given[0].flag} cannot change a finished datasheet. Leave it out, or give the corpora."
        )
    of_filters = [each for each in given if each.name in FilterOptions.__annotations__]
    if of_filters and not any(split_part(corpus)[1] for corpus in corpora):
        raise InputError(
            f"{of_filters[0].flag} is for a side that names a part, as CORPUS:kept or CORPUS:STAGE."
        )
