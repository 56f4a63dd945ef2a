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
from ccaudit_core.ledger.trend_rates import ENGLISH_TOKENS_ESTIMATE, english_tokens, rates, ratio, term_sets

_PUBLISHED_COUNTS = {
    "candidate_hits": CANDIDATE,
    "validated_hits_wet": TRIAGED_CAPPED,
    "validated_hits_warc": VALIDATED_CAPPED,
}
PRIMARY_RATE = "validated_hits_warc_uncapped_per_million_minlen_tokens"
"""The rate that the datasheet leads with. A capped rate would fall as the sample grows."""
_UNCAPPED_COUNTS = {"validated_hits_wet_uncapped": TRIAGED, "validated_hits_warc_uncapped": VALIDATED}


def trend_rates(study: Study, year: int, files: pd.DataFrame, hits: pd.DataFrame) -> Iterator[Row]:
    """One row for all terms, and one for each role, group and term. A year with no file read has none."""
    if not files["scanned"].any():
        return
    scanned: Row = {name: int(files[name].sum()) for name in SCAN_COUNTS}
    sample = (int(files[f"background_{kind}_minlen"].sum()) for kind in ("tokens", "english_tokens"))
    scanned[ENGLISH_TOKENS_ESTIMATE] = english_tokens(scanned["tokens_minlen"], *sample)
    terms = [(term.role, term.group, term.name) for term in study.terms]
    for term_set in term_sets(terms):
        own = hits[hits["term"].isin(term_set.names_among(terms))]
        counts = {
            name: int(own[stage].sum()) for name, stage in (_PUBLISHED_COUNTS | _UNCAPPED_COUNTS).items()
        }
        all_rates = rates(counts, scanned)
        yield {
            "year": year,
            **{name: value or "" for name, value in term_set._asdict().items()},
            **scanned,
            **counts,
            **{
                f"warc_over_wet_validation_rate{cap}": ratio(
                    counts[f"validated_hits_warc{cap}"], counts[f"validated_hits_wet{cap}"]
                )
                for cap in ("", "_uncapped")
            },
            "pending_hits": int(own[PENDING].sum()),
            "missing_hits": int(own[list(LOSSES)].sum().sum()),
            "wet_files": int(files["scanned"].sum()),
            "pending_wet_files": int((~files["scanned"]).sum()),
            **all_rates,
            "primary_rate": all_rates[PRIMARY_RATE],
        }
