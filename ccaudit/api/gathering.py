"""The functions that gather what a datasheet cannot measure by itself."""

from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, takes_options, work_folder
from ccaudit.options.gathering import DrawOptions, LookupOptions, ProbeOptions, ReviewOptions
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.run import measure_once
from ccaudit_audit.lookup.run import LookupSummary, look_up
from ccaudit_audit.lookup.settings import INTERNET_ARCHIVE, LookupSettings, Resolver
from ccaudit_audit.probe.model import DEFAULT_MODEL, Answerer, usual_prompt
from ccaudit_audit.probe.run import ProbeSettings, run_probe
from ccaudit_audit.review.blinding import blind, strata_table
from ccaudit_audit.review.design import KEEP_LABELS, REMOVE_LABELS, Design
from ccaudit_audit.review.estimates import summarise
from ccaudit_audit.review.labels import read_reviews
from ccaudit_audit.review.sheet import check_free, instructions, write_sheet
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.net.network import require_reachable


@takes_options
def review(corpus: Any = None, out: PathLike = "review.xlsx", **options: Unpack[ReviewOptions]) -> Findings:
    """Draw a blind sample of kept and removed pages into the sheet `out`, or read `labels` back.

    After a draw, `.tables["strata"]` counts the pages drawn from each group, and `.facts` names the files
    written. After reading, the tables are those of the datasheet's hand check.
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


@takes_options
def lookup(
    corpus: PathLike, *, resolver: Resolver | None = None, **options: Unpack[LookupOptions]
) -> LookupSummary:
    """Ask when a seeded sample of the corpus's URLs was first archived, and where its hosts are.

    This sends the sampled URLs to the Internet Archive (or to the CDX endpoint `wayback_url`), `rate` a
    minute. Hosts with no recorded address go to DNS, except offline, or to `resolver`: your own function from
    a host to its address, or to None. Answers are kept in the cache as they come. Calling again asks only for
    what is missing, and `datasheet` finds them by itself.
    """
    asking = LookupSettings(
        options["wayback_url"] or INTERNET_ARCHIVE, options["rate"], options["timeout"], resolver
    )
    require_reachable(asking.endpoint, options["offline"])
    subject = open_subject(corpus, audit_settings(options), execution(options), what_if=False)
    return look_up(subject, asking, work_folder(options))


@takes_options
def probe(
    model: str | Answerer | None = None, out: PathLike = "probe", **options: Unpack[ProbeOptions]
) -> Findings:
    """Ask a model UNQOVER's 294,000 ethnicity questions, or a balanced `sample` of them.

    `model` is a text-to-text model on the Hugging Face Hub (by default allenai/unifiedqa-t5-3b), a folder
    that holds one, or your own function from a list of prompts to a list of answers. Answers are kept in
    `out` as they come: calling again goes on from there, and `datasheet(..., probe=out)` reports them.
    `prompt` is "unifiedqa" (the paper's form; the default for a function, or a model with that word in its
    name) or "plain".

    Returns each group's positive share in `.tables["probe"]`, and in `.facts["same_answer"]` how often a
    question and its opposite got the same answer.
    """
    model = model or DEFAULT_MODEL
    settings = ProbeSettings(
        model,
        options["prompt"] or usual_prompt(model),
        options["sample"],
        options["seed"],
        options["batch_size"],
        options["offline"],
    )
    return run_probe(locate(out), settings)
