"""The hand check."""

from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, takes_options, work_folder
from ccaudit.options.review import DrawOptions, ReviewOptions
from ccaudit_audit.engine.one_off import measure_once
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.review.blinding import blind, strata_table
from ccaudit_audit.review.design import KEEP_LABELS, REMOVE_LABELS, Design
from ccaudit_audit.review.estimates import summarise
from ccaudit_audit.review.labels import read_reviews
from ccaudit_audit.review.sheet import check_free, instructions, write_sheet
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate


@takes_options
def review(corpus: Any = None, out: PathLike = "review.xlsx", **options: Unpack[ReviewOptions]) -> Findings:
    """Draw a blind sample of kept and removed pages into the sheet `out`, or read `labels` back.

    After a draw, `.tables["strata"]` counts the pages
    drawn from each group, and `.facts` names the files written. After reading, the tables are those of the
    datasheet's hand check.
    """
    if labels := options["labels"]:
        reviews = read_reviews(labels)
        if not any(each.coders for each in reviews):
            raise InputError(f"{labels[0]}: no row has a label yet. Fill in the label column and save.")
        return summarise(reviews)
    if corpus is None:
        raise InputError("Give --corpus to draw a sample, or --labels to read a labelled one.")

    sheet = locate(out)
    check_free(sheet)
    design = Design(
        by=options["by"] or ("term" if options["terms"] else "cluster" if options["clusters"] else "rule"),
        terms=tuple(options["terms"]),
        reasons=tuple(options["reasons"]),
        clusters=tuple(options["clusters"]),
        datasheet=options["datasheet"],
        size=options["size"],
        keep_labels=tuple(options["keep_labels"]) or KEEP_LABELS,
        remove_labels=tuple(options["remove_labels"]) or REMOVE_LABELS,
    )
    subject = open_subject(corpus, audit_settings(options, without=DrawOptions), execution(options))
    drawing, heading = design.plan(subject)
    drawn = measure_once(drawing, subject, work_folder(options))
    rows, key = blind(drawing, drawn, heading)
    key_path = write_sheet(sheet, rows, key)
    facts = {
        "sheet": str(sheet),
        "key": str(key_path),
        "pages": len(key.pages),
        "instructions": instructions(key),
    }
    return Findings({"strata": strata_table(key)}, facts)
