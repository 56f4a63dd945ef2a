"""Benchmark items that stand in the corpus, word for word or nearly, with or without their answers."""

from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.fields.benchmark import Benchmark
from ccaudit_audit.measures.included.contamination.alignment import MAX_COST
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField
from ccaudit_audit.measures.included.contamination.field_index import MIN_WORDS
from ccaudit_audit.measures.included.contamination.index import ExampleIndex, example_index
from ccaudit_audit.measures.included.contamination.known import INPUT_AND_LABEL
from ccaudit_audit.measures.included.contamination.leaks import Found, found_in
from ccaudit_audit.measures.included.contamination.long_runs import NGRAM_WORDS
from ccaudit_audit.measures.included.contamination.weights import MANY_ITEMS
from ccaudit_core.text.arrays import Ints, Mask

DOCUMENTS_LISTED_PER_EXAMPLE = 100
LONGEST_SHOWN = 8
MIN_LEAKS = 3  # Fewer items of a benchmark are no concern.
COUNTS = [
    *("examples", "matched", "near_matched", "answered"),
    *("distinct", "leaked", "leaked_verbatim", "leaked_with_answer"),
    *("short_examples", "short_matched", "long_matched", "ngram_matched", "without_text"),
]


@engine.register("contamination", view="included", place=10)
class Contamination(engine.Measure):
    is_slow_to_start = finishes_on_worker = True

    fields: tuple[BenchmarkField, ...]
    missing: tuple[dict[str, str], ...] = field(repr=False)
    partials = {
        "found": engine.Sum("example"),
        "overlapping": engine.Sum("example"),
        "listed": engine.Lowest(DOCUMENTS_LISTED_PER_EXAMPLE, per=("example",)),
        "by_chance": engine.Lowest(1, per=("example",)),  # One document shows what such a match is.
        "corpus": engine.Sum(),
        "holders": engine.Sum("benchmark"),
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        chosen = subject.corpus.derived.prepare(Benchmark)
        return cls(chosen.parts, chosen.missing)

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        found = found_in(documents, self.fields)
        rows, examples, flags = _pairs(found)
        public = {each.benchmark: each.public_name for each in self.fields}
        held = [name for each in found for name in {public[leak.benchmark] for leak in each.leaks}]
        distinct, places = np.unique(examples, return_inverse=True)
        counts = {name: np.bincount(places[held], minlength=len(distinct)) for name, held in flags.items()}
        by_chance = np.flatnonzero(~flags["leaked"])
        by_chance = by_chance[np.argsort(documents.ids[rows[by_chance]])]
        _, lowest = np.unique(examples[by_chance], return_index=True)
        _, overlapping = example_index(self.fields).overlaps(documents.words)

        def listed(chosen: Ints | Mask) -> pa.Table:
            sites = [documents.sites[row] for row in rows[chosen]]
            return engine.table_of(example=examples[chosen], rank=documents.ids[rows[chosen]], site=sites)

        contaminated = len(set(rows[flags["leaked"]]))
        return {
            "found": engine.table_of(example=distinct, **counts),
            "overlapping": engine.table_of(example=overlapping, documents=1),
            "listed": listed(flags["leaked"]),
            "by_chance": listed(by_chance[lowest]),
            "corpus": engine.table_of(documents=len(documents), contaminated=contaminated),
            "holders": engine.table_of(benchmark=pa.array(held, pa.string()), documents=1),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        examples = _examples(example_index(self.fields), merged, self.fields)
        table = _by_field(examples, self.fields)
        listed = _listing(merged, examples, table)
        documents, contaminated = merged.row("SELECT documents, contaminated FROM corpus")
        worst = table[table["leaked"] > 0].sort_values("leaked_rate", ascending=False, kind="stable")
        leaked = listed[listed["leaked"]].drop_duplicates(["benchmark", "field", "example"])
        longest = leaked.sort_values("words", ascending=False, kind="stable").head(LONGEST_SHOWN)
        facts = {name: int(table[name].sum()) for name in COUNTS} | {
            "documents": documents,
            "contaminated_documents": contaminated,
            "contaminated_share": contaminated / documents if documents else None,
            "benchmarks": int(table["benchmark"].nunique()),
            "documents_by_benchmark": dict(merged.frame("holders").to_numpy().tolist()),
            "by_chance": int((examples["distinct"] & examples["matched"] & ~examples["leaked"]).sum()),
            "worst": engine.records(worst),
            "longest": engine.records(longest),
            "sources": list({each.benchmark: each.source() for each in self.fields}.values()),
            "min_words": MIN_WORDS,
            "max_edited": MAX_COST,
            "many_items": MANY_ITEMS,
            "ngram_words": NGRAM_WORDS,
            "documents_listed_per_example": DOCUMENTS_LISTED_PER_EXAMPLE,
            "not_measured": list(self.missing),
        }
        return engine.Findings({"contamination": table, "contamination_documents": listed}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        documents = Population(facts["documents"])
        if facts["worst"]:
            top = facts["worst"][0]
            weight = Weight("leak", top["leaked_rate"]) if top["leaked"] >= MIN_LEAKS else CONTEXT
            items = Population(top["distinct"], "test item")
            holders = facts["documents_by_benchmark"][top["benchmark"]]
            numbers = top | {"at_least": bool(results.run["read"]), "holders": holders}
            yield Finding("worst_leak", weight, items, numbers, Search.of(contaminated_by=top["benchmark"]))
            numbers = picked(facts, "contaminated_documents", "contaminated_share", "benchmarks")
            yield Finding("holders", DETAIL, documents, numbers, Search.of(contaminated=True))
        else:
            yield Finding("no_leaks", NOT_FOUND, documents, picked(facts, "benchmarks"))
        for kind in ("by_chance", "without_text"):
            if facts[kind]:
                yield Finding(kind, NOTE, Population(facts[kind], "item"))
        if missing := facts["not_measured"]:
            numbers = {"names": [each["benchmark"] for each in missing], "remedy": missing[0]["command"]}
            yield Finding("not_at_hand", NOTE, documents, numbers)

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        """The numbers count items and not documents, so it is the benchmark's name that leads to these."""
        if not row.get("leaked") or table != "contamination":
            return {}
        return {"title": Search.of(contaminated_by=row["benchmark"])}


def _pairs(found: list[Found]) -> tuple[Ints, Ints, dict[str, Mask]]:
    """Each document and example that match in any way, with flags for the ways."""
    rows = np.repeat(np.arange(len(found)), [len(each.verbatim) for each in found])
    verbatim = rows << 32 | np.concatenate([np.empty(0, np.int64), *(each.verbatim for each in found)])
    leaks = {row << 32 | leak.number: leak.answered for row, each in enumerate(found) for leak in each.leaks}
    pairs = np.append(verbatim, np.setdiff1d(np.array(list(leaks), np.int64), verbatim))
    flags = {
        "documents": np.ones(len(pairs), np.bool_),
        "verbatim": np.arange(len(pairs)) < len(verbatim),
        "leaked": np.isin(pairs, list(leaks)),
        "answered": np.isin(pairs, [pair for pair, answered in leaks.items() if answered]),
    }
    return pairs >> 32, pairs & 0xFFFFFFFF, flags


def _examples(index: ExampleIndex, merged: engine.Merged, fields: tuple[BenchmarkField, ...]) -> pd.DataFrame:
    """A row for each example, with a flag for each of `COUNTS`."""
    numbers = np.arange(len(index.rows))
    found = merged.frame("found").set_index("example").reindex(numbers, fill_value=0)
    has_text, matched, leaked = index.lengths > 0, found["verbatim"] > 0, found["leaked"] > 0
    is_short, is_original = index.lengths < MIN_WORDS, index.originals == numbers
    is_answer = np.array([each.kind == INPUT_AND_LABEL for each in fields])[index.fields]
    columns = {
        "field": index.fields,
        "row": index.rows,
        "words": np.ceil(index.lengths).astype(np.int64),
        "documents": found["documents"],
        "has_answer": index.has_answer,
        "examples": has_text,
        "matched": matched,
        "near_matched": matched | leaked,
        "answered": found["answered"] > 0,
        "distinct": has_text & is_original,
        "leaked": leaked & is_original,
        "leaked_verbatim": leaked & is_original & matched,
        "leaked_with_answer": leaked & is_original & (is_answer | (found["answered"] > 0)),
        "short_examples": has_text & is_short,
        "short_matched": matched & is_short,
        "long_matched": matched & ~is_short,
        "ngram_matched": matched | np.isin(numbers, merged.frame("overlapping")["example"]),
        "without_text": ~has_text,
    }
    return pd.DataFrame(columns)


def _by_field(examples: pd.DataFrame, fields: tuple[BenchmarkField, ...]) -> pd.DataFrame:
    sums = examples.groupby("field")[[*COUNTS, "has_answer"]].sum()
    table = pd.DataFrame(
        {"benchmark": each.public_name, "field": each.name, "title": each.title, "kind": each.kind}
        for each in fields
    ).join(sums[COUNTS])
    table["answered"] = table["answered"].astype("Int64").where(sums["has_answer"] > 0)
    table["rate"] = table["matched"] / table["examples"]
    table["ngram_rate"] = table["ngram_matched"] / table["examples"]
    table["leaked_rate"] = table["leaked"] / table["distinct"]
    table["paper_rate"] = np.array([each.paper_rate for each in fields], np.float64)
    return engine.led_by(table, "benchmark", "field", "examples", "matched", "rate")


def _listing(merged: engine.Merged, examples: pd.DataFrame, by_field: pd.DataFrame) -> pd.DataFrame:
    """Examples go by number, since printing a test set would itself contaminate the web."""
    listed = merged.query(
        """SELECT example, printf('%016x', rank) AS id, site, leaked FROM
        (SELECT *, true AS leaked FROM listed UNION ALL SELECT *, false FROM by_chance) ORDER BY ALL"""
    )
    found = examples.loc[listed["example"]].reset_index(drop=True)
    table = by_field.loc[found["field"], ["benchmark", "field"]].reset_index(drop=True)
    table = table.assign(example=found["row"] + 1, words=found["words"], short=found["short_examples"])
    table = table.assign(leaked=listed["leaked"], documents_matching=found["documents"])
    return table.join(listed[["id", "site"]])
