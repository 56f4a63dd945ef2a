"""Runs a comparison: one pass over both sides, and a second over the larger if it holds the smaller."""

from dataclasses import replace

from upath import UPath

from audit.comparison.content import ComparedDialects, ComparedIdentities, ComparedSentiment, ComparedWords
from audit.comparison.metadata import ComparedLengths, ComparedSizes, ComparedSources
from audit.comparison.overlap import Overlap, with_removals
from audit.comparison.pair import Pair
from audit.excluded.clusters import Clusters
from audit.excluded.dialect import Dialect
from audit.excluded.distinctive_words import DistinctiveWords
from audit.excluded.exclusions import Exclusions
from audit.excluded.identity_pmi import IdentityPmi
from audit.excluded.losses import Losses
from audit.results import NotMeasured, Results, Section
from audit.run import audit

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


def compare_pair(pair: Pair, work: UPath | None = None) -> Results:
    results = audit(pair, work, SIDE_BY_SIDE)
    sections = dict(results.sections)
    if larger := results.facts[Overlap.name]["larger"]:
        sections |= audit(with_removals(pair, larger), work, EXCLUDED_VIEW).sections
    run = {**results.run, "compared": pair.names}
    return Results(run, {name: _for_comparison(section) for name, section in sections.items()})


def _for_comparison(section: Section) -> Section:
    """A measure that lacks something names the command for a datasheet."""
    if not (lack := section.not_measured):
        return section
    command = lack.command.replace("datasheet --corpus CORPUS", "compare A B")
    return replace(section, not_measured=NotMeasured(lack.reason, command))
