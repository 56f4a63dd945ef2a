"""The rates of a study's terms, as both `trend_rates.csv` and the datasheet give them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

TermPath = tuple[str, str, str]
"""A term's role, group and name."""
ENGLISH_TOKENS_ESTIMATE = "english_tokens_minlen_estimate"
# The ending of each rate's name, with the count that it divides by and the size of its unit.
_DENOMINATORS = {
    "per_doc": ("docs_scanned", 1),
    "per_10k_docs": ("docs_scanned", 10_000),
    "per_million_tokens": ("tokens_scanned", 1_000_000),
    "per_million_minlen_tokens": ("tokens_minlen", 1_000_000),
    "per_million_english_tokens": (ENGLISH_TOKENS_ESTIMATE, 1_000_000),
}


class TermSet(NamedTuple):
    """Terms whose hits are added up: all of them, or those of one role, group or name."""

    aggregation_level: str
    term_role: str | None = None
    term_group: str | None = None
    matched_term: str | None = None

    def names_among(self, terms: Iterable[TermPath]) -> list[str]:
        return [
            term[-1]
            for term in terms
            if all(wanted in (None, found) for wanted, found in zip(self[1:], term, strict=True))
        ]


def term_sets(terms: Sequence[TermPath]) -> list[TermSet]:
    levels = enumerate(("all", "term_role", "term_group", "matched_term"))
    return list(dict.fromkeys(TermSet(level, *term[:depth]) for depth, level in levels for term in terms))


def english_tokens(tokens: int, sampled_tokens: int, sampled_english_tokens: int) -> float | None:
    """The tokens scanned, times the English share of the background sample."""
    return ratio(tokens * sampled_english_tokens, sampled_tokens)


def rates(hits: Mapping[str, int], scanned: Mapping[str, Any]) -> dict[str, float | None]:
    """Each count of hits over each denominator, as `candidate_hits_per_doc`."""
    return {
        f"{name}_{ending}": ratio(count * unit, scanned[denominator])
        for name, count in hits.items()
        for ending, (denominator, unit) in _DENOMINATORS.items()
    }


def ratio(count: int, denominator: float | None) -> float | None:
    return count / denominator if denominator else None
