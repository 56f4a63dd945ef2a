"""The words that set each rule's removed text apart from the text that is kept, and both in one plane."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import DETAIL, NOTE, Finding, Population, Search, picked
from ccaudit_audit.engine.disclosure import BITS, MIN_SOURCES, holder_bits
from ccaudit_audit.measures.excluded import projection, rule_counts
from ccaudit_audit.measures.excluded.rule_counts import ALL, as_fact, audited, english_removals, with_names
from ccaudit_audit.stats.bags import Bags, WordTotals
from ccaudit_audit.stats.english import count_english, english_facts, english_only
from ccaudit_audit.stats.log_odds import distinctive_words
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.c4.judging import cleaned
from ccaudit_core.filters.c4.rules import RELEASED
from ccaudit_core.filters.filter import WHOLE
from ccaudit_core.text.english import is_english
from ccaudit_core.text.words import Words

SIDES = ("excluded", "included")
MAX_POINTS_PER_SIDE = 1000
MAX_REPEATS = 3
"""How often a word counts in one document. Without a limit, one long page would supply the top words."""
WORDS_NAMED = 8
MIN_SCORE_TO_NAME = 2
_DIMENSIONS = 8  # Two are drawn; finding a few more makes those two accurate.
_KEPT = "/"  # In place of a judge: the text that a filter keeps. No stage has this name.
_WORDS = WordTotals("filter", "judge", "cause")


@engine.register("distinctive_words", view="excluded", place=70)
class DistinctiveWords(engine.Measure):
    finishes_on_worker = True

    points: int
    seed: int
    prose_only: bool

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        cuts_lines = any(step.lines_removed for step in subject.filters[0].reported)
        return cls(min(subject.settings.sample, MAX_POINTS_PER_SIDE), subject.settings.seed, cuts_lines)

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        samples = dict.fromkeys(SIDES, engine.Lowest(self.points))
        return {**rule_counts.RULES_AND_ENGLISH, "words": _WORDS, **samples}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        tables, totals = {"rules": rule_counts.count_rules(batch, english=is_english)}, []
        for number, each in enumerate(audited(batch.verdicts.filters)):
            whole = batch.verdicts.of_filter(each.name)
            pages, english = whole.documents, is_english(whole.documents)
            bags, kept = Bags.of(pages.words), whole.judged & ~whole.removed & english
            # If the pipeline cut lines from what it kept, menus would mark all that it removed before.
            counted = Bags.of(cleaned(pages, RELEASED).words) if self.prose_only and number == 0 else bags
            capped = replace(counted, counts=np.minimum(counted.counts, MAX_REPEATS))
            count = partial(capped.totals, holder_bits(pages), filter=each.name)
            nothing = np.zeros_like(english)
            totals.append(count(nothing, kept, judge=_KEPT, cause=ALL))
            for stage in each.stages:
                for cause, removed in rule_counts.by_cause(batch.verdicts[stage.name]).items():
                    if cause == ALL or len(stage.reasons) != 1:
                        totals.append(count(removed & english, nothing, judge=stage.name, cause=cause))
            if number == 0:
                rows = projection.sample_rows(bags, pages, self.seed)
                removed = batch.verdicts[each.main_rule.code].removed
                tables |= {"excluded": rows.filter(removed & english), "included": rows.filter(kept)}
                tables["english"] = count_english(batch, pages.where(whole.judged))
        return tables | {"words": pa.concat_tables(totals)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = english_facts(merged, subject)
        _keep_content_words(merged)
        rules = rule_counts.public_rules(merged, audited(subject.filters))
        leading = rule_counts.main_rule(rules, subject.filters)
        words, summaries = [], {}
        points = pd.DataFrame({"reason": "", "side": "", "x": 0.0, "y": 0.0}, index=[])
        for rule in rules:
            whole = next(other for other in rules if other["filter"] == rule["filter"])
            kept = whole["english_judged"] - whole["english_removed"]
            sizes = {"excluded": rule["english_removed"], "included": kept}
            too_few = min(sizes.values()) < MIN_TO_RANK
            if too_few and rule is not leading:
                continue
            _compare_with_kept(merged, rule)
            ranked = distinctive_words(merged, "totals", *SIDES)
            words.append(with_names(rule, ranked.head(0) if too_few else ranked))
            marking = words[-1].loc[words[-1]["z"] >= MIN_SCORE_TO_NAME, "word"].head(WORDS_NAMED).tolist()
            summaries[rule["code"]] = as_fact(rule) | sizes | {"too_few": too_few, "words": marking}
            is_sampled = rule is leading and rule["code"] == subject.filters[0].main_rule.code
            if is_sampled and not too_few and (plane := self._plane(merged, rule["reason"])):
                points, summaries[rule["code"]]["plane_variance_share"] = plane
        facts = {"english": english, "leading": summaries[leading["code"]], "rules": summaries}
        tables = {"distinctive_words": pd.concat(words, ignore_index=True), "text_map": points}
        settings = {"max_points": self.points, "max_repeats": MAX_REPEATS, "prose_only": self.prose_only}
        return engine.Findings(tables, facts | settings | {"min_sites": MIN_SOURCES})

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        rule = facts["leading"]
        removed = Population(rule["excluded"], "English document")
        if removed.size < MIN_TO_RANK:
            yield rule_counts.too_few_removed(rule, removed)
        elif rule["too_few"]:
            yield Finding("too_few", NOTE, Population(rule["included"], "kept English document"))
        elif rule["words"]:
            yield Finding("marking_words", DETAIL, removed, {"rule": rule}, english_removals(rule))
        else:
            yield Finding("no_marking_words", NOTE, removed, {"rule": rule})
        yield from english_only(facts["english"])

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        """Only a rule's summary counts documents. The table's own rows count words."""
        return {"excluded": english_removals(row)} if "words" in row else {}

    def _plane(self, merged: engine.Merged, reason: str) -> tuple[pd.DataFrame, float] | None:
        """The sampled documents' places, and the share of their variance that the plane holds."""
        sample = projection.TermCounts.read(merged, SIDES, "totals")
        if not (components := projection.principal_components(sample, _DIMENSIONS, self.seed)):
            return None
        x, y = components.coordinates[:, :2].round(4).T
        sides = np.array(SIDES)[sample.tables[sample.order]]
        points = pd.DataFrame({"reason": reason, "side": sides, "x": x, "y": y})
        return points, round(float(components.variance_shares[:2].sum()), 4)


def _keep_content_words(merged: engine.Merged) -> None:
    """Makes the table `content`. Most words are too rare to publish, and stand as one that has no holders."""
    # The limit on repeats cuts the commonest words most in long documents, so they would only show length.
    parts = "(FROM words_parts WHERE hash NOT IN (SELECT unnest($stop_words::UBIGINT[])))"
    common = f"""(SELECT hash FROM words_parts WHERE cause = '{ALL}' GROUP BY hash
        HAVING sum(first + second) >= {MIN_SOURCES})"""
    rows = f"""(WITH common AS MATERIALIZED {common}
        SELECT * FROM {parts} SEMI JOIN common USING (hash) UNION ALL BY NAME
        SELECT filter, judge, cause, first, second FROM {parts} ANTI JOIN common USING (hash))"""
    merging = _WORDS.sql(rows, merged.connection.table("words_parts").columns)
    stop_words = Words.of(projection.stop_words()).hashes.tolist()
    merged.connection.execute(f"CREATE TEMP TABLE content AS {merging}", {"stop_words": stop_words})


def _compare_with_kept(merged: engine.Merged, rule: dict[str, Any]) -> None:
    """Makes the table `totals`, whose two sides are this rule's removals and the kept text."""
    chosen = f"""(SELECT * FROM content WHERE filter = $filter
        AND (judge = '{_KEPT}' OR (cause = $cause AND (judge = $judge OR $level = '{WHOLE}'))))"""
    named = picked(rule, "filter", "judge", "cause", "level")
    columns = [f"{side}_{name}" for side in ("first", "second") for name in BITS]
    totals = WordTotals().sql(chosen, ["word", "first", "second", *columns])
    merged.connection.execute(f"CREATE OR REPLACE TEMP TABLE totals AS {totals}", named)
