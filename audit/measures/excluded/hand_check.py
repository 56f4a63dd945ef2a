"""What people made of a blind sample of kept and removed pages: see `ccaudit review`."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOTE, Finding, Population, Search
from ccaudit_audit.review.drawing import TALLY, tally
from ccaudit_audit.review.estimates import ALL_CLUSTERS, summarise
from ccaudit_audit.review.key import CORPUS
from ccaudit_audit.review.labels import Review, read_reviews

_COMMAND = "ccaudit review --corpus CORPUS --out review.xlsx"
_OTHER_RUN = (
    "The labelled sample was drawn from other pages or other verdicts than this run's. Use the corpus, "
    "group, rules and blocklist that it was drawn with, or draw a new one."
)


@engine.register("hand_check", view="excluded", place=90)
class HandCheck(engine.Measure):
    reasons: tuple[str, ...]
    pages: tuple[int, ...]
    """The pass only checks that the labels are about this corpus, so new labels need no new pass."""
    partials = {"tally": TALLY, "present": engine.Sum("id")}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        reviews = read_reviews(subject.settings.labels)
        if not any(review.coders for review in reviews):
            lack = "Nobody has read and labelled a sample of kept and removed pages yet."
            if reviews:
                lack = "The review sheets hold no label yet."
            raise engine.NotMeasured(f"{lack} Draw one, label it, and give the sheet to --labels.", _COMMAND)
        return cls.of(reviews, subject)

    @classmethod
    def of(cls, reviews: Sequence[Review], subject: engine.Subject) -> Self:
        known = {CORPUS, *subject.reasons, *(rule.code for each in subject.filters for rule in each.rules())}
        any_reason = any(not stage.reasons for each in subject.filters for stage in each.stages)
        reasons = {code for review in reviews for code in review.key.tally if any_reason or code in known}
        pages = {int(page.id, 16) for review in reviews if not review.key.rules for page in review.key.pages}
        return cls(tuple(sorted(reasons)), tuple(sorted(pages)))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        present = np.intersect1d(batch.pages.ids, np.array(self.pages, np.uint64))
        return {"tally": tally(batch, self.reasons), "present": engine.table_of(id=present)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        reviews = read_reviews(subject.settings.labels)
        now = {reason: counts for reason, *counts in merged.frame("tally").itertuples(index=False)}
        keys = (review.key for review in reviews)
        changed = [key for key in keys if any(now.get(code) != then for code, then in key.tally.items())]
        # In the first release a what-if's rules each judged every page, so its tallies cannot be had again.
        # Its samples still count, if all their pages are here.
        if any(key.rules for key in changed) or (changed and len(merged.frame("present")) < len(self.pages)):
            raise engine.NotMeasured(_OTHER_RUN, _COMMAND)
        found, samples = summarise(reviews), list[engine.Row]()
        tables = dict(found.tables)
        for key in (review.key for review in reviews if review.key.by == CORPUS):
            name = "hand_check_documents" + (f"_{len(samples) + 1}" if samples else "")
            tables[name] = pd.DataFrame({"id": sorted(page.id for page in key.pages)})
            samples.append({"sample": key.sample, "drawn": len(key.pages), "table": name})
        facts = {"drawn_under_earlier_rules": bool(changed), "corpus_samples": samples}
        return engine.Findings(tables, {**found.facts, **facts})

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        least, drawn = facts["min_labelled"], Population(facts["drawn"], "page")
        junk, precision = (
            _enough(results.tables[f"hand_check_{name}"].dropna(subset=share), "decided", least)
            for name, share in (("junk", "share"), ("precision", "precision"))
        )
        for row in junk:
            [sample] = (each for each in facts["corpus_samples"] if each["sample"] == row["sample"])
            numbers = row | {"labels": facts["remove_labels"], "drawn": sample["drawn"]}
            yield Finding(
                "junk", ANSWER, Population(row["decided"]), numbers, results.listed_in(sample["table"])
            )
        for number, row in enumerate(row for row in precision if row["group"] in ("", ALL_CLUSTERS)):
            pages, removals = Population(row["decided"], "page"), Search.of(reason=row["reason"])
            yield Finding("deserved", DETAIL if number else ANSWER, pages, row, removals)
        terms = sorted((row for row in precision if row["by"] == "term"), key=lambda row: row["precision"])
        if len(terms) == 1:
            yield Finding("deserved", CONTEXT, Population(terms[0]["decided"], "page"), terms[0])
        elif terms:
            numbers = {"least": terms[0]["precision"], "most": terms[-1]["precision"]}
            yield Finding("deserved_by_term", CONTEXT, Population(len(terms), "sample"), numbers)
        for row in _enough(results.tables["hand_check_agreement"], "documents", least):
            yield Finding("coders_agree", CONTEXT, Population(row["documents"], "page"), row)

        yield Finding("labelled", NOTE, drawn, {"labelled": facts["labelled"]})
        if not (junk or precision):
            yield Finding("too_few_labels", NOTE, drawn, {"least": least})
        if facts["drawn_under_earlier_rules"]:
            yield Finding("earlier_rules", NOTE, drawn)
        if results.tables["hand_check_agreement"].empty:
            yield Finding("one_coder", NOTE, drawn)


def _enough(table: pd.DataFrame, column: str, least: int) -> list[dict[Any, Any]]:
    return list(table[table[column] >= least].to_dict("records"))
