"""Counts of one year's hits: the funnel, the rates, and the summaries by which to judge its rules."""

from collections.abc import Iterator

import pandas as pd
from xxhash import xxh3_64_intdigest

from ccaudit_collect.outputs.table_rows import PUBLICATION_STATUSES
from ccaudit_collect.plan.job import Row
from ccaudit_collect.stages.scan import SCAN_COUNTS
from ccaudit_collect.study.model import Study
from ccaudit_core.filters.study import (
    CANDIDATE,
    CORPUS,
    DRAWN,
    ENGLISH,
    FETCHED,
    GATED,
    KEPT,
    LONG_ENOUGH,
    LOSSES,
    PENDING,
    SCANNED,
    STAGES,
    TREND,
    TRIAGED,
    TRIAGED_CAPPED,
    UNDER_CAP,
    VALIDATED,
    VALIDATED_CAPPED,
)
from ccaudit_core.ledger.trend_rates import ENGLISH_TOKENS_ESTIMATE, english_tokens, rates, ratio, term_sets

_CORPUS_STAGES = [CANDIDATE, TRIAGED, UNDER_CAP, FETCHED, VALIDATED, ENGLISH, GATED, KEPT]
FUNNEL_STAGES = {
    TREND: (CANDIDATE, TRIAGED, FETCHED, VALIDATED, TRIAGED_CAPPED, VALIDATED_CAPPED, *LOSSES),
    CORPUS: (*_CORPUS_STAGES, *LOSSES),
}
SAMPLE_SIZE = 30
# Each stage that removes hits, with the stage that its hits come from.
_UP_TO_VALIDATION = {TRIAGED: CANDIDATE, UNDER_CAP: TRIAGED, VALIDATED: FETCHED}
_SAMPLED = {
    TREND: _UP_TO_VALIDATION,
    CORPUS: _UP_TO_VALIDATION | {ENGLISH: VALIDATED, GATED: ENGLISH, KEPT: GATED},
}
_SAMPLE_COLUMNS = ["track", "stage", "verdict", "rank", "year", "term", "rules", "url", "id", "context"]
# The first three are the published run's.
_HIT_COUNTS = {
    "candidate_hits": CANDIDATE,
    "validated_hits_wet": TRIAGED_CAPPED,
    "validated_hits_warc": VALIDATED_CAPPED,
    "validated_hits_wet_uncapped": TRIAGED,
    "validated_hits_warc_uncapped": VALIDATED,
}
PRIMARY_RATE = "validated_hits_warc_uncapped_per_million_minlen_tokens"
"""The rate that the datasheet leads with. A capped rate would fall as the sample grows."""


def with_stages(hits: pd.DataFrame) -> pd.DataFrame:
    """Adds a column for each stage and loss: whether the hit passed it, or suffered it."""
    reached = hits["stage"].map(STAGES.index)
    hits = hits.assign(
        **{stage: reached >= number for number, stage in enumerate(STAGES)},
        **{loss: hits["missing"] == loss for loss in LOSSES},
        rules=[[*first, *last] for first, last in zip(hits["triage_rules"], hits["page_rules"], strict=True)],
    )
    under_cap = hits[TRIAGED] & ~hits["capped"]
    return hits.assign(
        **{UNDER_CAP: under_cap, TRIAGED_CAPPED: under_cap, VALIDATED_CAPPED: under_cap & hits[VALIDATED]}
    )


def funnel(files: pd.DataFrame, hits: pd.DataFrame, track: str) -> list[Row]:
    """Of files and hits that are all of this track."""
    counts = [
        (DRAWN, "files", len(files)),
        (SCANNED, "files", files["scanned"].sum()),
        (SCANNED, "records", files["docs_scanned"].sum()),
        (LONG_ENOUGH, "records", files["docs_minlen"].sum()),
    ]
    for stage in FUNNEL_STAGES[track]:
        records = hits.loc[hits[stage], "record"]
        counts += [(stage, "hits", len(records)), (stage, "pages", records.nunique())]
    return [{"stage": stage, "unit": unit, "count": int(count)} for stage, unit, count in counts]


def hits_by(hits: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Hits that passed each stage. The trend track has no count for the stages that it skips."""
    counts = hits.groupby(["track", "year", *keys])[_CORPUS_STAGES].sum().astype("Int64").reset_index()
    counts.loc[counts["track"] == TREND, [ENGLISH, GATED, KEPT]] = pd.NA
    return counts.rename(columns={stage: f"{stage}_hits" for stage in _CORPUS_STAGES})


def rule_summary(hits: pd.DataFrame) -> pd.DataFrame:
    """What each single rule removes from each group, so that a rule which hits the subject is seen."""
    fired = hits.assign(only=hits["rules"].map(len) == 1).explode("rules").dropna(subset="rules")
    by_rule = fired.rename(columns={"rules": "rule"}).groupby(["track", "year", "rule", "group"])["only"]
    return by_rule.agg(removed_hits="size", only_this_rule="sum").reset_index()


def publication_counts(hits: pd.DataFrame) -> Row:
    statuses = hits[hits[VALIDATED]].drop_duplicates("record")["publication_status"]
    return {status: int((statuses == status).sum()) for status in PUBLICATION_STATUSES}


def missing_pages(hits: pd.DataFrame) -> pd.DataFrame:
    pages = hits.dropna(subset="missing").drop_duplicates("record").sort_values(["file", "record"])
    pages = pages.assign(cause=pages["page_rules"].map(" ".join))
    return pages[["year", "missing", "cause", "url", "id", "file"]]


def sample_pool(hits: pd.DataFrame, track: str, seed: int) -> pd.DataFrame:
    """The kept and the removed hits of lowest seeded hash at each stage. `samples` merges the years."""
    pairs = zip(hits["record"], hits["term"], strict=True)
    ranks = [f"{xxh3_64_intdigest(f'{record} {term}'.encode(), seed):016x}" for record, term in pairs]
    ranked = hits.assign(rank=ranks, rules=hits["rules"].map(" | ".join)).sort_values("rank")
    chosen = [
        (row, stage, verdict)
        for stage, before in _SAMPLED[track].items()
        for verdict, passed in (("kept", True), ("removed", False))
        for row in ranked.index[ranked[before] & (ranked[stage] == passed)][:SAMPLE_SIZE]
    ]
    labels = pd.DataFrame(chosen, columns=["row", "stage", "verdict"])
    return labels.join(ranked.drop(columns="stage"), on="row")[_SAMPLE_COLUMNS]


def samples(pools: pd.DataFrame) -> pd.DataFrame:
    order = pools.assign(number=pools["stage"].map(_CORPUS_STAGES.index))
    ranked = order.sort_values(["track", "number", "verdict", "rank"])
    return ranked.groupby(["track", "stage", "verdict"]).head(SAMPLE_SIZE).drop(columns=["number", "rank"])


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
        counts = {name: int(own[stage].sum()) for name, stage in _HIT_COUNTS.items()}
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
