"""A study's stages as a filter, which its ledger records."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ccaudit_core.filters import study
from ccaudit_core.filters.filter import Check, Filter, Stage
from ccaudit_core.ledger.schema import STUDY_VARIANT
from ccaudit_core.text.documents import Documents

_STAGES = (
    Stage("triage", "the study's screening of menus and listings", study.TRIAGE_REASONS),
    Stage(study.DOMAIN_CAP, "the study's yearly limit on pages per domain", (study.DOMAIN_CAP,)),
    Stage("fetch", "the fetching of whole pages", study.MISHAPS),
    Stage(
        "main_text",
        "the study's test for a term in the main text",
        (study.NO_MAIN_TEXT, study.TERM_NOT_IN_MAIN_TEXT),
    ),
    Stage(study.NOT_ENGLISH, "the study's test for English", (study.NOT_ENGLISH,)),
    Stage("quality_gate", "the study's quality rules", study.QUALITY_REASONS),
    Stage(study.NEAR_DUPLICATE, "the search for near-duplicates", (study.NEAR_DUPLICATE,)),
    Stage(study.OTHER_GROUP, "the choice of one term group", (study.OTHER_GROUP,)),
)


MEASURED = "measured"
"""The ledger's column of the values behind the quality rules' verdicts."""


def study_filter(
    collection: Mapping[str, Any], in_force: Container[str], has_corpus_track: bool, is_chosen: bool
) -> Filter:
    """From a manifest's account of a collection. `is_chosen`: the audit is of the variant that it made."""
    thresholds = [each for each in collection.get("thresholds", ()) if each["measure"]]
    stages = []
    for stage in (stage for stage in _STAGES if stage.reasons[0] in in_force):
        own = [each for each in thresholds if each["reason"] in stage.reasons]
        stages.append(
            replace(stage, checks=partial(_checks, own), record_fields=(MEASURED,)) if own else stage
        )
    if has_corpus_track:
        stages[-1] = replace(stages[-1], makes=STUDY_VARIANT)
    track = study.CORPUS if has_corpus_track else study.TREND
    return Filter(
        STUDY_VARIANT,
        "the study's own filtering",
        tuple(stages),
        method=f"The study's stages judged the pages that hold a term, in the files drawn for its {track} "
        "track. A page is removed only when all of its terms are.",
        for_comparison=not is_chosen,
        term_patterns=tuple(term["pattern"] for term in collection["study"]["terms"]),
    )


def _checks(thresholds: list[dict[str, Any]], document: Documents) -> Iterator[Check]:
    measured = document.field(MEASURED)[0] or {}
    for each in thresholds:
        if (value := measured.get(each["measure"])) is not None:
            limit = f"{'at least' if each['bound'] == 'min' else 'at most'} {each['value']:,g}"
            yield Check(each["reason"], f"{each['label']}: {round(value, 3):,g}", limit)
