"""Do C4's rules, and the study's own, remove pages on the study's subject more than others of like length?"""

from collections.abc import Collection, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, Finding, Population, Search, Weight
from ccaudit_audit.measures.study.collected import ANY_TARGET, BASELINE_ONLY, TermGroups, collection_of
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.disparity import FEWER, MORE
from ccaudit_audit.stats.intervals import length_strata, share, subgroup_minimum
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.c4.rules import LANGUAGE
from ccaudit_core.filters.c4.rules import REASONS as C4_RULES
from ccaudit_core.filters.reasons import ANY_C4, ANY_GATE, ANY_STUDY
from ccaudit_core.filters.study import CORPUS, MISHAPS, NOT_ENGLISH, OTHER_GROUP, QUALITY_REASONS
from ccaudit_core.filters.verdicts import Verdicts
from ccaudit_core.ledger.schema import STUDY_VARIANT
from ccaudit_core.text.arrays import Mask

BACKGROUND = "background"
MAX_SINGLE_RULES = 3
TOGETHER = {
    ANY_STUDY: ("study", [f"reasons != {','.join(MISHAPS)}"]),
    ANY_GATE: ("quality_gate", []),
    ANY_C4: ("c4", [f"reasons != {LANGUAGE}"]),
}
"""Rules taken together: their code in `search`, and the conditions on the pages that are compared."""


@engine.register("group_removals", view="excluded", place=22)
class GroupRemovals(engine.Measure):
    groups: TermGroups
    rules: tuple[str, ...]
    min_chars: int
    partials = {"tally": engine.Sum("rule", "category", "stratum", "site_group")}
    needs_study = True

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        groups = TermGroups.of(subject)
        if not groups.subjects:
            raise engine.NotApplicable
        rules = [rule for rule in subject.reasons if rule not in (LANGUAGE, OTHER_GROUP, *MISHAPS)]
        together = (ANY_C4, ANY_STUDY, ANY_GATE) if QUALITY_REASONS[0] in rules else (ANY_C4,)
        return cls(groups, (*together, *rules), collection_of(subject)["study"]["scan"]["min_chars"])

    @property
    def _categories(self) -> tuple[str, ...]:
        return (*self.groups.subjects, BASELINE_ONLY, BACKGROUND)

    def observe(self, batch: engine.Batch) -> engine.Tables:
        assert batch.whole_ledger is not None
        tables = [
            engine.table_of(
                rule=rule,
                category=self._categories.index(group),
                stratum=length_strata(verdicts.documents.words.counts),
                site_group=verdicts.documents.site_groups,
                documents=1,
                excluded=verdicts.removed,
            ).filter(members & verdicts.judged)
            for rule, group, verdicts, members in self._comparisons(batch.whole_ledger())
        ]
        return {"tally": pa.concat_tables(tables)}

    def _comparisons(self, pages: engine.Batch) -> Iterator[tuple[str, str, Verdicts, Mask]]:
        """Each rule with each set of pages that it is put to."""
        assert pages.ledger is not None
        members = self.groups.members(pages.ledger["term_groups"])
        no_target = members[BASELINE_ONLY] | ~np.array(pages.ledger["candidate"], bool)
        background = {BACKGROUND: np.array(pages.ledger["background"], bool) & no_target}
        language = pages.verdicts[LANGUAGE]
        eligible = ~language.removed & (np.fromiter(map(len, language.documents.text), int) >= self.min_chars)
        for rule in self.rules:
            if rule == ANY_C4 or rule in C4_RULES:
                verdicts = _together(pages, C4_RULES, eligible) if rule == ANY_C4 else pages.verdicts[rule]
                for group, mask in (members | background).items():
                    yield rule, group, verdicts, mask & eligible
            elif rule == ANY_STUDY:
                # A page is kept for a group only if that group's own term survives.
                judged = _on_corpus_track(pages)
                for group, kept in self.groups.members(pages.ledger["study_groups"]).items():
                    yield rule, group, Verdicts(language.documents, judged, judged & ~kept), members[group]
            else:
                verdicts = _gate(pages) if rule == ANY_GATE else pages.verdicts[rule]
                yield from ((rule, group, verdicts, mask) for group, mask in members.items())

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rates, ratios = [], []
        for rule in self.rules:
            rows = merged.query("SELECT * FROM tally WHERE rule = ?", rule)
            counts = disparity.counts_of(rows, len(self._categories))
            held = {
                name: each
                for name, each in zip(self._categories, counts, strict=True)
                if each.documents.any()
            }
            minimum = subgroup_minimum(sum(each.by_site[1] for each in counts))
            named = {"rules": "c4" if rule == ANY_C4 or rule in C4_RULES else "study", "reason": rule}
            rates += [named | {"group": group} | _rate(each, minimum) for group, each in held.items()]
            ratios += [
                named | {"group": group, "against": other} | _compared(held[group], held[other], minimum)
                for group in self.groups.subjects
                for other in (BASELINE_ONLY, BACKGROUND)
                if group in held and other in held
            ]
        if not ratios:
            raise engine.NotApplicable
        table = pd.DataFrame(ratios).astype({"ratio_p": float, "adjusted_p": float})
        # The main questions are one list of comparisons, and the search through single rules is another.
        is_main = table["reason"].isin(TOGETHER)
        table = pd.concat(disparity.with_findings(rows) for _, rows in table.groupby(is_main)).sort_index()
        removes_enough = table["excluded"] + table["other_excluded"] >= MIN_TO_RANK
        table["worth_showing"] = is_main | (removes_enough & ~table["too_few"])
        facts = {
            "subjects": [group for group in self.groups.subjects if group in self.groups.targets],
            "min_chars": self.min_chars,
            "min_ratio": disparity.MIN_RATIO,
        }
        tables = {"group_removal_rates": pd.DataFrame(rates), "group_removal_ratios": table}
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        """The rules that made the variant lead, whatever they show. Others are named only for a gap."""
        variant = results.run["variant"]
        own, leading = ("study", ANY_STUDY) if variant == STUDY_VARIANT else ("c4", ANY_C4)
        c4_was_applied = variant == "en" and not results.run["blocklist"]
        ratios = results.tables["group_removal_ratios"].sort_values(["adjusted_p", "ratio_p"])
        rows: list[engine.Row] = [
            row | {"what_if": row["rules"] == "c4" and not c4_was_applied, "kind": _kind(row)}
            for row in engine.records(ratios)
            if row["group"] in facts["subjects"]
        ]
        held = sorted((row for row in rows if row["kind"] == "gap"), key=lambda row: row["rules"] != own)
        chief = [row for row in rows if (row["reason"], row["against"]) == (leading, BASELINE_ONLY)]

        for row in (row for row in held if row["reason"] == leading):
            cautious = row["adjusted_low" if row["finding"] == MORE else "adjusted_high"]
            yield _finding(row, Weight("uneven", cautious))
        singles = [row for row in held if row["reason"] not in TOGETHER][:MAX_SINGLE_RULES]
        # One rule can single out a subject though all together do not, and that says more than their total.
        applied = [row for row in singles if row["finding"] == MORE and not row["what_if"]][:1]
        unclear = [row for row in chief if row["kind"] != "gap"]
        yield from (_finding(row, CONTEXT) for row in (*applied, *unclear))
        tested = [row for row in chief if row["adjusted_p"] is not None and row["adjusted_high"] is not None]
        if {row["kind"] for row in tested} == {"no_gap"} and not any(row in held for row in chief):
            pages = Population(tested[0]["other_documents"], "page")
            yield Finding("none_shown", NOT_FOUND, pages, {"reason": leading, "groups": tested})
        others = [row for row in held if row["reason"] in TOGETHER.keys() - {leading}]
        yield from (_finding(row, DETAIL) for row in (*others, *singles) if row not in applied)

    @staticmethod
    def searches(table: str, row: engine.Row) -> dict[str, Search]:
        if row["group"] in (ANY_TARGET, BASELINE_ONLY, BACKGROUND):  # `--group` takes none of these.
            return {}
        code, where = TOGETHER.get(row["reason"], (row["reason"], []))
        return {
            "documents": Search.of(group=row["group"], judged_by=code, where=where),
            "excluded": Search.of(group=row["group"], reason=code, where=where),
        }


def _kind(row: engine.Row) -> str:
    if row["finding"] in (MORE, FEWER):
        return "gap"
    if row["adjusted_p"] is None:
        return "untested"
    low, high = row["adjusted_low"] or 0, row["adjusted_high"]
    return "no_gap" if low <= 1 and (high is None or high >= 1) else "unsure_gap"


def _finding(row: engine.Row, weight: Weight) -> Finding:
    search = GroupRemovals.searches("", row)["excluded"]
    return Finding(row["kind"], weight, Population(row["documents"], "page"), {"row": row}, search)


def _together(pages: engine.Batch, rules: Collection[str], judged: Mask) -> Verdicts:
    removed = np.any([pages.verdicts[rule].removed for rule in rules if rule in pages.verdicts], axis=0)
    return Verdicts(pages.verdicts[LANGUAGE].documents, judged, judged & removed)


def _gate(pages: engine.Batch) -> Verdicts:
    """Among English pages, or a term that other languages share would look ill-treated."""
    english = pages.verdicts[NOT_ENGLISH]
    return _together(pages, QUALITY_REASONS, english.judged & ~english.removed)


def _on_corpus_track(pages: engine.Batch) -> Mask:
    assert pages.ledger is not None
    tracks: Any = pages.ledger["tracks"]
    drawn: Mask = np.array([CORPUS in each for each in tracks], bool)
    return drawn & ~_together(pages, MISHAPS, drawn).removed


def _rate(counts: disparity.Counts, min_clusters: int) -> dict[str, Any]:
    return counts.totals | columns("removal_rate", share(*counts.by_site, min_clusters), "")


def _compared(group: disparity.Counts, other: disparity.Counts, min_clusters: int) -> dict[str, Any]:
    own, others = (
        each.totals | {"removal_rate": each.excluded.sum() / each.documents.sum()} for each in (group, other)
    )
    return {
        **own,
        **{f"other_{name}": value for name, value in others.items()},
        **disparity.against(group, other, min_clusters),
        "too_few": min(own["documents"], others["documents"]) < MIN_TO_RANK,
    }
