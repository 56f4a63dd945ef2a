"""`trend_rates.csv`: the published run's columns, which are capped, and then ours."""

from collections.abc import Iterator

import pandas as pd

from ccaudit_collect.plan.job import Row
from ccaudit_collect.stages.scan import SCAN_COUNTS
from ccaudit_collect.study.model import Study
from ccaudit_core.filters.study import (
    CANDIDATE,
    LOSSES,
    PENDING,
    TRIAGED,
    TRIAGED_CAPPED,
    VALIDATED,
    VALIDATED_CAPPED,
)

_LEVELS = ("all", "term_role", "term_group", "matched_term")
_PUBLISHED_COUNTS = {
    "candidate_hits": CANDIDATE,
    "validated_hits_wet": TRIAGED_CAPPED,
    "validated_hits_warc": VALIDATED_CAPPED,
}
_UNCAPPED_COUNTS = {"validated_hits_wet_uncapped": TRIAGED, "validated_hits_warc_uncapped": VALIDATED}
_RATES = {
    "per_doc": ("docs_scanned", 1),
    "per_10k_docs": ("docs_scanned", 10_000),
    "per_million_tokens": ("tokens_scanned", 1_000_000),
    "per_million_minlen_tokens": ("tokens_minlen", 1_000_000),
    "per_million_english_tokens": ("english_tokens_minlen_estimate", 1_000_000),
}


def trend_rates(study: Study, year: int, files: pd.DataFrame, hits: pd.DataFrame) -> Iterator[Row]:
    """One row for all terms, and one for each role, group and term. A year with no file read has none."""
    if not files["scanned"].any():
        return
    denominators: Row = {name: int(files[name].sum()) for name in SCAN_COUNTS}
    sampled = int(files["background_tokens_minlen"].sum())
    english = denominators["tokens_minlen"] * int(files["background_english_tokens_minlen"].sum())
    denominators["english_tokens_minlen_estimate"] = english / sampled if sampled else None
    lineages = {term.name: (term.role, term.group, term.name) for term in study.terms}
    for depth, level in enumerate(_LEVELS):
        for key in dict.fromkeys(lineage[:depth] for lineage in lineages.values()):
            own = hits[
                hits["term"].isin([name for name, lineage in lineages.items() if lineage[:depth] == key])
            ]
            counts = {
                name: int(own[stage].sum()) for name, stage in (_PUBLISHED_COUNTS | _UNCAPPED_COUNTS).items()
            }
            yield {
                "year": year,
                "aggregation_level": level,
                **dict(zip(_LEVELS[1:], [*key, "", "", ""], strict=False)),
                **denominators,
                **counts,
                **{
                    f"warc_over_wet_validation_rate{cap}": _ratio(
                        counts[f"validated_hits_warc{cap}"], counts[f"validated_hits_wet{cap}"]
                    )
                    for cap in ("", "_uncapped")
                },
                "pending_hits": int(own[PENDING].sum()),
                "missing_hits": int(own[list(LOSSES)].sum().sum()),
                "wet_files": int(files["scanned"].sum()),
                "pending_wet_files": int((~files["scanned"]).sum()),
                **{
                    f"{name}_{suffix}": _ratio(count * scale, denominators[per])
                    for name, count in counts.items()
                    for suffix, (per, scale) in _RATES.items()
                },
            }


def _ratio(count: int, denominator: float | None) -> float | None:
    return count / denominator if denominator else None
