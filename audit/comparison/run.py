"""Runs a comparison: one pass over both sides, and a second over the larger if it holds the smaller."""

from dataclasses import replace

from upath import UPath

from ccaudit_audit.comparison.content import (
    ComparedDialects,
    ComparedIdentities,
    ComparedSentiment,
    ComparedWords,
)
from ccaudit_audit.comparison.metadata import ComparedLengths, ComparedSizes, ComparedSources
from ccaudit_audit.comparison.overlap import Overlap, OverlapFindings, with_removals
from ccaudit_audit.comparison.pair import Pair
from ccaudit_audit.engine.results import NotMeasured, Results, Section
from ccaudit_audit.engine.run import audit
from ccaudit_audit.measures.excluded.clusters import Clusters
from ccaudit_audit.measures.excluded.dialect import Dialect
from ccaudit_audit.measures.excluded.distinctive_words import DistinctiveWords
from ccaudit_audit.measures.excluded.exclusions import Exclusions
from ccaudit_audit.measures.excluded.identity_pmi import IdentityPmi
from ccaudit_audit.measures.excluded.losses import Losses

SIDE_BY_SIDE = (
    ComparedSizes,
    Overlap,
    ComparedSources,
    ComparedLengths,
    ComparedIdentities,
    ComparedSentiment,
    ComparedDialects,
    ComparedWords,
)
EXCLUDED_VIEW = (Exclusions, IdentityPmi, Dialect, Losses, DistinctiveWords, Clusters)


def compare_pair(pair: Pair, work: UPath | None = None, keep: bool = True) -> Results:
    results = audit(pair, work, SIDE_BY_SIDE, keep=keep)
    sections = dict(results.sections)
    overlap = sections[Overlap.name].findings
    if isinstance(overlap, OverlapFindings) and overlap.removed:
        sections |= audit(with_removals(pair, overlap), work, EXCLUDED_VIEW, keep=keep).sections
    run = {**results.run, "compared": pair.names}
    return Results(run, {name: _for_comparison(section) for name, section in sections.items()})


def _for_comparison(section: Section) -> Section:
    """A section that was not measured advises a `datasheet` command. Here it must advise `compare`."""
    if not (lack := section.not_measured):
        return section
    command = lack.command.replace("datasheet --corpus CORPUS", "compare A B")
    return replace(section, not_measured=NotMeasured(lack.reason, command))
