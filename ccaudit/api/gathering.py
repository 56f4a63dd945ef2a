"""The functions that gather what a datasheet cannot measure by itself."""

from dataclasses import replace
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, filled, takes_options, work_folder
from ccaudit.options.gathering import DrawOptions, LookupOptions, ProbeOptions, ReviewOptions
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.run import measure_once
from ccaudit_audit.lookup.run import LookupSummary, look_up
from ccaudit_audit.lookup.settings import INTERNET_ARCHIVE, LookupSettings, Resolver
from ccaudit_audit.probe.model import DEFAULT_MODEL, Answerer, usual_prompt
from ccaudit_audit.probe.run import ProbeSettings, run_probe
from ccaudit_audit.review.blinding import blind, strata_table
from ccaudit_audit.review.coded import labels_needed, summarise_codes
from ccaudit_audit.review.design import KEEP_LABELS, REMOVE_LABELS, Design
from ccaudit_audit.review.estimates import summarise
from ccaudit_audit.review.key import MENTION, ReviewKey
from ccaudit_audit.review.labels import read_reviews
from ccaudit_audit.review.mention_sample import draw_mentions
from ccaudit_audit.review.sheet import check_free, instructions, write_sheet
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.net.network import require_reachable


@takes_options
def review(corpus: Any = None, out: PathLike = "review.xlsx", **options: Unpack[ReviewOptions]) -> Findings:
    """Draw a blind sample of pages or mentions into the sheet `out`, or read `labels` back.

    After a draw, `.facts` names the files written. `.tables["strata"]` counts the pages drawn from each
    group, and for mentions `.tables["labels_needed"]` says what a change would take to show. After reading,
    the tables are those of the datasheet's hand check, or the counts of codes and the coders' agreement.
    """
    if labels := options["labels"]:
        reviews, coded = read_reviews(labels), summarise_codes(labels)
        found = summarise(reviews) if any(each.coders for each in reviews) else Findings({}, {})
        found = Findings({**found.tables, **coded.tables}, {**found.facts, **coded.facts})
        if not found.tables:
            raise InputError(f"{labels[0]}: no row has a label yet. Fill in the label column and save.")
        return found
    if corpus is None:
        raise InputError("Give --corpus to draw a sample, or --labels to read a labelled one.")

    sheet = locate(out)
    check_free(sheet)
    implied = {MENTION: options["codes"], "term": options["terms"], "cluster": options["clusters"]}
    design = filled(
        Design,
        options,
        by=options["by"] or next((by for by, given in implied.items() if given), "rule"),
        keep_labels=options["keep_labels"] or KEEP_LABELS,
        remove_labels=options["remove_labels"] or REMOVE_LABELS,
    )
    settings, work = audit_settings(options, without=DrawOptions), work_folder(options)
    key: ReviewKey
    if design.by == MENTION:
        subject = open_subject(
            corpus, replace(settings, terms=design.terms), execution(options), what_if=False
        )
        rows, key = draw_mentions(design, subject, work)
        tables, size = {"labels_needed": labels_needed(key)}, {"mentions": len(rows)}
    else:
        subject = open_subject(corpus, settings, execution(options))
        drawing, heading = design.plan(subject)
        rows, key = blind(drawing, measure_once(drawing, subject, work), heading)
        tables, size = {"strata": strata_table(key)}, {"pages": len(key.pages)}
    files = {"sheet": str(sheet), "key": str(write_sheet(sheet, rows, key))}
    return Findings(tables, {**files, **size, "instructions": instructions(key)})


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
    endpoint = options["wayback_url"] or INTERNET_ARCHIVE
    asking = filled(LookupSettings, options, endpoint=endpoint, resolver=resolver)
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
    settings = filled(ProbeSettings, options, model=model, prompt=options["prompt"] or usual_prompt(model))
    return run_probe(locate(out), settings)
