"""A study's stages as a filter, which its ledger records."""

from collections.abc import Container
from dataclasses import replace

from ccaudit_core.filters import study
from ccaudit_core.filters.filter import Filter, Stage
from ccaudit_core.ledger.schema import STUDY_VARIANT

_STAGES = (
    Stage("triage", "the study's screening of menus and listings", study.TRIAGE_REASONS),
    Stage(study.DOMAIN_CAP, "the study's cap for one domain", (study.DOMAIN_CAP,)),
    Stage("fetch", "the fetching of whole pages", study.MISHAPS),
    Stage("main_text", "the search of the main text", (study.NO_MAIN_TEXT, study.TERM_NOT_IN_MAIN_TEXT)),
    Stage(study.NOT_ENGLISH, "the study's test for English", (study.NOT_ENGLISH,)),
    Stage("quality_gate", "the study's quality rules", study.QUALITY_REASONS),
    Stage(study.NEAR_DUPLICATE, "the search for near-duplicates", (study.NEAR_DUPLICATE,)),
    Stage(study.OTHER_GROUP, "the choice of one term group", (study.OTHER_GROUP,)),
)


def study_filter(in_force: Container[str], has_corpus_track: bool, is_chosen: bool) -> Filter:
    """`is_chosen` says whether the audit is of the variant that the study made."""
    stages = [stage for stage in _STAGES if stage.reasons[0] in in_force]
    if has_corpus_track:
        stages[-1] = replace(stages[-1], makes=STUDY_VARIANT)
    track = study.CORPUS if has_corpus_track else study.TREND
    method = (
        f"The study's stages judged the pages that hold a term, in the files drawn for its {track} track. "
        "A page falls only when all of its terms have."
    )
    return Filter(
        STUDY_VARIANT, "the study's own stages", tuple(stages), method=method, for_comparison=not is_chosen
    )
