"""Benchmark examples that stand in the corpus word for word, and those that share 13 words with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings, NotMeasured, Results
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField, choose_benchmarks
from ccaudit_audit.measures.included.contamination.index import NGRAM_WORDS, example_index
from ccaudit_core.errors import InputError
from ccaudit_core.text.words import plain_words

MIN_WORDS_BEYOND_CHANCE = 8  # GPT-3's study (Brown et al. 2020) trusts no shorter overlap.
DOCUMENTS_LISTED_PER_EXAMPLE = 100
LONGEST_SHOWN, FIELDS_PLOTTED = 8, 12


@register("contamination", view="included", place=10)
@dataclass(frozen=True)
class Contamination(Measure):
    finishes_on_worker = True

    fields: tuple[BenchmarkField, ...]
    missing: tuple[dict[str, str], ...] = field(repr=False)

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        fields, missing = choose_benchmarks(subject.settings.benchmarks, subject.settings.offline)
        if not fields:
            raise NotMeasured(
                "No benchmark is on this machine, and none could be downloaded."
                if missing
                else "No benchmark was chosen.",
                "ccaudit datasheet --corpus CORPUS --benchmark FILE:FIELD",
            )
        for each in fields:
            if each.is_own and not any(map(plain_words, each.examples())):
                raise InputError(f"{each.file.name}: the field {each.name} holds no text. Name another.")
        subject.resources.extend(each.file for each in fields)
        return cls(fields, missing)

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {
            "exact": Sum("example"),
            "overlapping": Sum("example"),
            "listed": Lowest(DOCUMENTS_LISTED_PER_EXAMPLE, per=("example",)),
        }

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents, index = batch.included, example_index(self.fields)
        rows, examples = index.exact_matches(documents.words)
        _, overlapping = index.overlaps(documents.words)
        sites = pa.array(documents.sites, pa.string())
        return {
            "exact": pa.table({"example": examples, "documents": np.ones_like(examples)}),
            "overlapping": pa.table({"example": overlapping, "documents": np.ones_like(overlapping)}),
            "listed": pa.table({"example": examples, "rank": documents.ids[rows], "site": sites.take(rows)}),
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        index = example_index(self.fields)
        examples = pd.DataFrame({"field": index.fields, "row": index.rows, "words": index.lengths})
        examples["documents"] = merged.frame("exact").set_index("example")["documents"]
        examples["examples"] = True
        examples["matched"] = examples["documents"].notna()
        examples["short_examples"] = examples["words"] < MIN_WORDS_BEYOND_CHANCE
        examples["short_matched"] = examples["short_examples"] & examples["matched"]
        examples["ngram_matched"] = examples["matched"] | examples.index.isin(
            merged.frame("overlapping")["example"]
        )

        counted = ["examples", "matched", "short_examples", "short_matched", "ngram_matched"]
        table = pd.DataFrame(map(_describe, self.fields)).join(examples.groupby("field")[counted].sum())
        table["rate"] = table["matched"] / table["examples"]
        table["long_matched"] = table["matched"] - table["short_matched"]
        table["ngram_rate"] = table["ngram_matched"] / table["examples"]
        leading = ["benchmark", "field", "examples", "matched", "rate"]
        table = table[[*leading, *table.columns.drop(leading)]]

        totals = {name: int(table[name].sum()) for name in [*counted, "long_matched"]}
        fields = table.astype(object).where(table.notna(), None).to_dict("records")
        listed = _listing(merged, examples, table)
        longest = listed.sort_values("words", ascending=False, kind="stable").head(LONGEST_SHOWN)
        return Findings(
            {"contamination": table, "contamination_documents": listed},
            {
                "fields": fields,
                "overlapping_fields": [each for each in fields if each["ngram_matched"] > each["matched"]],
                "longest": longest.astype(object).where(longest.notna(), None).to_dict("records"),
                "rates": _rates(table),
                "overlapping_only": totals["ngram_matched"] - totals["matched"],
                **totals,
                "benchmarks": int(table["benchmark"].nunique()),
                "label_long_matched": int(
                    table.loc[table["kind"] == "input_and_label", "long_matched"].sum()
                ),
                "own": table.loc[[each.is_own for each in self.fields], [*leading, "short_matched"]].to_dict(
                    "records"
                ),
                "min_words": MIN_WORDS_BEYOND_CHANCE,
                "ngram_words": NGRAM_WORDS,
                "documents_listed_per_example": DOCUMENTS_LISTED_PER_EXAMPLE,
                "not_measured": list(self.missing),
            },
        )

    @classmethod
    def upgraded(cls, findings: Findings, results: Results) -> Findings:
        return Findings(
            findings.tables, {"rates": _rates(findings.tables["contamination"]), **findings.facts}
        )


def _rates(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The most contaminated fields' rates, by each test."""
    found = table.query("ngram_matched > 0").sort_values("ngram_rate", ascending=False, kind="stable")
    found = found.head(FIELDS_PLOTTED)
    tests = {
        f"{NGRAM_WORDS}-gram overlap": "ngram_matched",
        "Exact": "matched",
        f"Exact, {MIN_WORDS_BEYOND_CHANCE} words or more": "long_matched",
    }
    return [
        {"item": f"{row['benchmark']}: {row['field']}", "test": test, "rate": row[column] / row["examples"]}
        for test, column in list(tests.items())[found["ngram_matched"].equals(found["matched"]) :]
        for row in found.to_dict("records")
    ]


def _describe(each: BenchmarkField) -> dict[str, Any]:
    return {"benchmark": each.benchmark, "field": each.name, "kind": each.kind, "paper_rate": each.paper_rate}


def _listing(merged: Merged, examples: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Examples go by number, since printing a test set would itself contaminate the web."""
    listed = merged.query("SELECT example, printf('%016x', rank) AS id, site FROM listed ORDER BY ALL")
    found = examples.loc[listed["example"]].reset_index(drop=True)
    names = table.loc[found["field"], ["benchmark", "field"]].reset_index(drop=True)
    return names.assign(
        example=found["row"] + 1,
        words=found["words"],
        short=found["short_examples"],
        documents_matching=found["documents"].astype("int64"),
        id=listed["id"],
        site=listed["site"],
    )
