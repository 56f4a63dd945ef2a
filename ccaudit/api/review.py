"""The hand check."""

from collections.abc import Sequence
from typing import Any

from ccaudit.arguments import listed, text_of
from ccaudit_audit.engine.one_off import measure_once
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.review.blinding import blind, strata_table
from ccaudit_audit.review.design import KEEP_LABELS, REMOVE_LABELS, Design
from ccaudit_audit.review.estimates import summarise
from ccaudit_audit.review.labels import read_reviews
from ccaudit_audit.review.sheet import check_free, instructions, write_sheet
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.runtime.workers import Execution


def review(
    corpus: Any = None,
    out: PathLike = "review.xlsx",
    *,
    labels: Sequence[PathLike] = (),
    by: str | None = None,
    terms: Sequence[str] = (),
    reasons: Sequence[str] = (),
    clusters: Sequence[int] = (),
    datasheet: PathLike = "datasheet",
    size: int | None = None,
    keep_labels: Sequence[str] = (),
    remove_labels: Sequence[str] = (),
    group: str | None = None,
    excluded: PathLike | None = None,
    blocklist: PathLike | None = None,
    rules: str = "paper",
    seed: int = AuditSettings.seed,
    text_field: str | None = None,
    url_field: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    work: PathLike | None = None,
    offline: bool = False,
) -> Findings:
    """Draw a blind sample of kept and removed pages into the sheet `out`, or read `labels` back.

    The arguments are the options of `ccaudit review`. After a draw, `.tables["strata"]` counts the pages
    drawn from each group, and `.facts` names the files written. After reading, the tables are those of the
    datasheet's hand check.
    """
    if labels:
        reviews = read_reviews(listed(labels))
        if not any(each.coders for each in reviews):
            raise InputError(
                f"{listed(labels)[0]}: no row has a label yet. Fill in the label column and save."
            )
        return summarise(reviews)
    if corpus is None:
        raise InputError("Give --corpus to draw a sample, or --labels to read a labelled one.")

    sheet = locate(out)
    check_free(sheet)
    design = Design(
        by=by or ("term" if terms else "cluster" if listed(clusters) else "rule"),
        terms=listed(terms),
        reasons=listed(reasons),
        clusters=listed(clusters),
        datasheet=datasheet,
        size=size,
        keep_labels=listed(keep_labels) or KEEP_LABELS,
        remove_labels=listed(remove_labels) or REMOVE_LABELS,
    )
    settings = AuditSettings(
        reading=ReadOptions(text_field, url_field, encoding, skip_bad),
        group=group,
        excluded=text_of(excluded),
        blocklist=text_of(blocklist),
        rules=rules,
        seed=seed,
        offline=offline,
    )
    subject = open_subject(corpus, settings, Execution(workers, scheduler, offline))
    drawing, heading = design.plan(subject)
    drawn = measure_once(drawing, subject, None if work is None else locate(work))
    rows, key = blind(drawing, drawn, heading)
    key_path = write_sheet(sheet, rows, key)
    facts = {
        "sheet": str(sheet),
        "key": str(key_path),
        "pages": len(key.pages),
        "instructions": instructions(key),
    }
    return Findings({"strata": strata_table(key)}, facts)
