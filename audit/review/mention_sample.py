"""Draws mentions to be coded, at random within each target and year."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
import xxhash
from upath import UPath

from ccaudit_audit import engine
from ccaudit_audit.engine.run import measure_once
from ccaudit_audit.measures.included.sentiment.terms import packaged_terms
from ccaudit_audit.measures.study.collected import TARGET
from ccaudit_audit.measures.study.usage.dates import ALL_YEARS, UNDATED, leading_first, publication_window
from ccaudit_audit.measures.study.usage.mentions import mention_table, mentions_of
from ccaudit_audit.measures.study.usage.units import CAPTURED, PUBLISHED, Unit, units_of
from ccaudit_audit.review.design import Design, check_labels
from ccaudit_audit.review.key import NONE, UNSURE, DrawnPage, MentionKey, MentionStratum
from ccaudit_audit.review.labels import ITEM, LABEL
from ccaudit_core.errors import InputError
from ccaudit_core.ledger.reading import recorded_study

USUAL_SIZE = 400
MAX_POOL = 50_000
"""A target with more mentions is represented by a random part of them, since the key lists them all."""


@dataclass(frozen=True)
class Pool(engine.Measure):
    name: ClassVar[str] = "review"
    units: tuple[Unit, ...]
    partials = {"mentions": engine.Lowest(MAX_POOL, ("unit",))}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> "Pool":
        if not _targets(units := units_of(subject)[0]):
            raise InputError(f"{subject.corpus.name} names no target of its own. Give one with --term.")
        return cls(units)

    def observe(self, batch: engine.Batch) -> engine.Tables:
        every = mentions_of(self.units, batch.included)
        mentions = (each for each in every if self.units[each.unit].role == TARGET)
        return {"mentions": mention_table(self.units, batch.included, mentions)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        mentions = merged.frame("mentions")
        if mentions.empty:
            raise InputError(f"{subject.corpus.name}: no English document holds a target. Check --term.")
        years = {CAPTURED: ALL_YEARS, PUBLISHED: publication_window(subject)}
        dated = {axis: mentions[mentions[axis].between(*years[axis])].assign(mentions=1) for axis in years}
        if not (spanning := {axis: rows for axis, rows in dated.items() if rows[axis].nunique() > 1}):
            raise InputError(
                f"{subject.corpus.name}: the documents that hold a target are undated, or all of one year, "
                "so codes could show no change. Name their date with --date-field."
            )
        axes = leading_first(spanning, subject)
        mentions["year"] = dated[axes[0]][axes[0]].reindex(mentions.index, fill_value=UNDATED)
        # The copies of a document share their mentions' ids, and so their labels.
        pool = mentions.sort_values(["rank", "year", "cluster"]).drop_duplicates("rank")
        return engine.Findings({"pool": pool}, {"axes": axes})


def _targets(units: Sequence[Unit]) -> set[str]:
    return {unit.name for unit in units if unit.role == TARGET}


def _codes(typed: Sequence[str], subject: engine.Subject) -> dict[str, str]:
    """Each code's guidance. Without `--code`, the study's, or the packaged study's for its own targets."""
    packaged = packaged_terms()
    suits = _targets(units_of(subject)[0]) <= {term["group"] for term in packaged["terms"]}
    known = recorded_study(subject.manifest).get("codes") or (packaged["codes"] if suits else {})
    parts = [[" ".join(part.split()) for part in each.partition(":")] for each in typed]
    codes = [(name, guidance or known.get(name, "")) for name, _, guidance in parts] or list(known.items())
    if not codes:
        raise InputError('There are no codes for these terms. Give each as --code "NAME: when it applies".')
    check_labels([*(name for name, _ in codes), NONE, UNSURE])
    return dict(codes)


def draw_mentions(
    design: Design, subject: engine.Subject, work: UPath | None
) -> tuple[pd.DataFrame, MentionKey]:
    """The sheet's rows, which show no year and no site, and their key."""
    measure, codes = Pool.prepare(subject), _codes(design.codes, subject)
    found = measure_once(measure, subject, work)
    seed, size, pool = subject.settings.seed, design.size or USUAL_SIZE, found.tables["pool"]
    # A sample of another size is a new draw, so that coding it does not repeat the first.
    lots = [xxhash.xxh3_64_hexdigest(f"{each} {size}".encode(), seed) for each in pool["rank"]]
    strata = list(pool.assign(lot=lots).sort_values("lot").groupby(["unit", "year"]))
    quotas = _quotas([len(rows) for _, rows in strata], size)
    drawn = pd.concat(rows[:quota] for (_, rows), quota in zip(strata, quotas, strict=True))
    # Not in order of lot, or the small strata would all come last.
    drawn = drawn.sort_values("lot", key=lambda lots: lots.str[::-1])
    key = MentionKey(
        corpus=subject.corpus.name,
        seed=seed,
        codes=codes,
        axes=found.facts["axes"],
        pages=[DrawnPage(id=f"{row.rank:016x}", site_group=row.cluster) for row in drawn.itertuples()],
        pool=[MentionStratum.of(unit, year, rows["rank"].to_numpy()) for (unit, year), rows in strata],
    ).sealed()
    items = [key.item(number) for number in range(1, len(drawn) + 1)]
    return pd.DataFrame({ITEM: items, LABEL: "", "note": "", "passage": drawn["passage"].tolist()}), key


def _quotas(populations: Sequence[int], size: int) -> list[int]:
    """One each, and the rest by the root of the population: a mean between what suits a trend and a year."""
    claims = (
        (population**0.5 / (held + 0.5), number)
        for number, population in enumerate(populations)
        for held in range(1, min(population, size))
    )
    granted = [number for _, number in heapq.nlargest(size - len(populations), claims)]
    return [1 + granted.count(number) for number in range(len(populations))]
