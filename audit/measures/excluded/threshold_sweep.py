"""What a numeric `--remove-if` would keep, and whom it would remove, at other thresholds than the user's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.engine.disclosure import COUNT_HOLDERS, Holders, has_few_sources, may_publish
from ccaudit_audit.fields.dialect import DialectModel
from ccaudit_audit.fields.identity import Identities
from ccaudit_audit.fields.topic import Topic
from ccaudit_audit.measures.excluded import sweep_groups, sweep_values
from ccaudit_audit.measures.excluded.dialect import BY_DIALECT
from ccaudit_audit.measures.excluded.identity_pmi import BY_IDENTITY
from ccaudit_audit.measures.excluded.sweep_groups import BY
from ccaudit_audit.measures.excluded.uneven_findings import removed_more
from ccaudit_audit.measures.excluded.uneven_removal import by_value
from ccaudit_audit.measures.metadata import slices
from ccaudit_audit.measures.metadata.by_language import is_multilingual, languages_in, typed_name
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_audit.stats import disparity
from ccaudit_audit.stats.bands import number_text, percentiles_in, round_cuts
from ccaudit_audit.stats.disparity import MORE
from ccaudit_audit.stats.english import count_english, in_another_language
from ccaudit_core.fields import OURS, Field
from ccaudit_core.filters.blocklist import is_blocklist
from ccaudit_core.filters.on_field import RemoveIf, rule_of
from ccaudit_core.readers.conditions import Condition, record_fields_of
from ccaudit_core.readers.shards import Corpus

FEWEST_THRESHOLDS = 10


@engine.register("threshold_sweep", view="excluded", place=26)
class ThresholdSweep(engine.Measure):
    rules: tuple[RemoveIf, ...]
    fields: Mapping[str, Field]
    """By kind: those whose values are compared at each threshold."""
    sizes: Sizes
    language: Field

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not (rules := tuple(each for each in map(rule_of, subject.filters) if each and each.swept)):
            raise engine.NotApplicable
        fields: dict[str, Field] = {"identity": Identities()}
        with suppress(engine.NotMeasured):
            fields["dialect"] = subject.corpus.derived.prepare(DialectModel)
        with suppress(engine.NotMeasured):
            named = slices.by_fields(subject).items()
            fields |= {BY + name: each for name, each in named if each not in fields.values()}
        if Topic() not in fields.values():
            fields["topic"] = Topic()
        return cls(rules, fields, Sizes.of(subject), subject.corpus.language)

    @property
    def record_fields(self) -> list[str]:
        of_rules = record_fields_of(each for rule in self.rules for each in rule.conditions)
        return [*of_rules, *super().record_fields]

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        # The thresholds follow from the values met, so each document keeps a row until the pass is over.
        return {"documents": engine.Rows(), "english": engine.Sum()}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        columns = sweep_groups.group_columns(documents, self.fields) | self.sizes.columns(documents)
        columns["language"] = languages_in(self.language, documents)
        for place, rule in enumerate(self.rules):
            columns[f"number_{place}"] = pa.array(rule.scores(documents), pa.float64())
            columns[f"judged_{place}"] = rule.can_judge(documents)
        return {"documents": slices.page_rows(documents, **columns), "english": count_english(batch)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = merged.frame("english").sum()
        is_english = not in_another_language(english["english"], english["other_language"])
        slicings = sweep_groups.sliced(merged, self.fields)
        if not is_english:
            slicings = {kind: each for kind, each in slicings.items() if not self.fields[kind].languages}
        splits = self._splits(merged, slicings, subject.corpus)
        curves, groups, sweeps, of_values, tops = [], [], [], [], []
        for place, rule in enumerate(self.rules):
            if (condition := rule.swept) and (thresholds := _thresholds(merged, place, condition)):
                removals = [f"number_{place} {condition.operator} '{each!r}'::DOUBLE" for each in thresholds]
                names = {"field": condition.field, "condition": str(rule)}
                curves.append(curve := self._curve(merged, thresholds, removals, condition).assign(**names))
                read = [each.about for each in rule.conditions]
                if is_blocklist(str(rule)):
                    read += [each for each in self.fields.values() if each.is_like_a_blocklist]
                circular = [kind for kind, field in self.fields.items() if slices.is_among(field, read)]
                others = {kind: each for kind, each in slicings.items() if kind not in circular}
                # Thresholds with no value between them remove the same, and count as one comparison.
                different = list(compress(removals, ~curve["documents_kept"].duplicated()))
                table = sweep_groups.compared_groups(
                    merged, f"judged_{place}", different, self.fields, others
                )
                steps = curve[["threshold"]].assign(step=curve["documents_kept"].factorize()[0])
                groups.append(steps.merge(table, on="step").drop(columns="step").assign(**names))
                own, at = [], dict(zip(thresholds, removals, strict=True))
                for by, (field, rows) in splits.items():
                    if not slices.is_among(field, read):
                        top = sweep_values.top_thresholds(merged, rows, place, condition.operator)
                        own.append(sweep_values.kept_by_value(merged, rows, place, at).assign(**names, by=by))
                        tops.append(top.assign(**names, by=by))
                of_values += own
                gap = {"widest_gap": sweep_values.widest_gap(own, condition.threshold)}
                sweeps.append(names | _summary(curve, groups[-1]) | gap)
        if not sweeps:
            raise engine.NotApplicable
        facts = {
            "sweeps": sweeps,
            "is_english": is_english,
            "independence_assumed": sweep_groups.assumes_independence(merged, "values_0[1] NOT NULL"),
            "has_dialects": "dialect" in self.fields,
            "by": {kind: each.kind for kind, each in slicings.items() if kind.startswith(BY)},
            "set_aside": int(english["other_language"] + english["undetermined"]),
        }
        kept = engine.led_by(pd.concat(curves), "field", "threshold", "documents_kept", "tokens_kept")
        by_group = engine.led_by(pd.concat(groups), "field", "threshold")
        tables = {"threshold_sweep": kept, "threshold_sweep_groups": by_group}
        if of_values:
            for name, parts in {"threshold_sweep_by": of_values, "threshold_sweep_top": tops}.items():
                tables[name] = engine.led_by(pd.concat(parts), "field", "by", "value", "threshold")
        return engine.Findings(tables, facts)

    def _splits(
        self, merged: engine.Merged, slicings: Mapping[str, slices.Slicing], corpus: Corpus
    ) -> dict[str, tuple[Field, str]]:
        """The `--by` fields and a multilingual corpus's language, with SQL for the documents by value."""
        splits = {
            kind.removeprefix(BY): (self.fields[kind], each.rows)
            for kind, each in slicings.items()
            if kind.startswith(BY)
        }
        counts = merged.query("SELECT language, count(*) AS documents FROM documents GROUP BY ALL")
        is_named = slices.is_among(self.language, list(self.fields.values()))
        if not is_named and is_multilingual(counts.set_index("language")["documents"], corpus):
            splits[typed_name(corpus)] = self.language, "(SELECT language AS value, * FROM documents)"
        return splits

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        """Each value at the user's threshold, beside its own thresholds."""
        shown, tables = {}, results.tables
        for number, sweep in enumerate(results.facts["threshold_sweep"]["sweeps"], 1):
            if "threshold_sweep_by" in tables:
                rows, tops = (
                    table[table["condition"] == sweep["condition"]]
                    for table in (tables["threshold_sweep_by"], tables["threshold_sweep_top"])
                )
                rows = rows[rows["threshold"] == sweep["chosen"]["threshold"]].set_index(["by", "value"])
                for top in sweep_values.TOP_PERCENTS:
                    own = tops[tops["top_percent"] == top].set_index(["by", "value"])
                    rows[f"top_{top}"] = own["threshold"]
                shown[f"threshold_sweep_by_{number}"] = rows.reset_index()
        return shown

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        if table != "threshold_sweep_groups":
            return {}
        kind, value = row["kind"], row["group"]
        name = OURS + kind if kind == "topic" else kind.removeprefix(BY)
        group = {kind: value} if name == kind else {"where": slices.conditions(name, value)}
        return {"documents": Search.of(judged_by=row["condition"], **group)} if all(group.values()) else {}

    def _curve(
        self, merged: engine.Merged, thresholds: list[float], removals: list[str], condition: Condition
    ) -> pd.DataFrame:
        sizes = self.sizes.names("documents", "tokens")
        sums = (
            f"coalesce(sum({size}) FILTER (({removal}) IS NOT TRUE), 0)::BIGINT"
            for removal in ("false", *removals)
            for size in sizes
        )
        totals = merged.row(f"SELECT {', '.join(sums)} FROM documents")
        everything, *kept = np.reshape(totals, (-1, len(sizes)))
        curve = pd.DataFrame(kept, columns=[f"{size}_kept" for size in sizes]).assign(threshold=thresholds)
        return curve.assign(
            share_of_documents=curve["documents_kept"] / everything[0],
            share_of_tokens=curve["tokens_kept"] / everything[1],
            chosen=curve["threshold"] == condition.threshold,
        )

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        sizes = results.facts["overview"]
        corpus = Population(sizes.get("documents_read", sizes["documents"]))
        for sweep in facts["sweeps"]:
            condition, chosen, largest = sweep["condition"], sweep["chosen"], sweep["largest_group"]
            numbers = picked(sweep, "condition", "field", "thresholds", "chosen", "neighbours")
            removed = {"removed": corpus.size - chosen["documents_kept"]}
            yield Finding("own_threshold", ANSWER, corpus, numbers | removed, Search.of(reason=condition))
            if sweep["widest_gap"]:
                yield _gap(sweep["widest_gap"], facts)
            if sweep["most_uneven"]:
                yield from _uneven(sweep, facts, results)
            elif largest and not _is_uneven_by_itself(condition, results):
                group = BY_IDENTITY.described(largest | {"identity": largest["group"]})
                scope = {"group": group, "has_dialects": facts["has_dialects"]}
                yield Finding("no_uneven_threshold", NOT_FOUND, corpus, numbers | scope)
        if not facts["is_english"]:
            yield Finding("not_english", NOTE, corpus)
            return
        if facts["set_aside"]:
            english = Population(corpus.size - facts["set_aside"], "English document")
            yield Finding("groups_in_english", NOTE, english)
        if facts["independence_assumed"]:
            yield Finding("no_sources", NOTE, corpus)
        if not facts["has_dialects"]:
            yield Finding("no_dialect_model", NOTE, corpus)


def _gap(ends: Sequence[engine.Row], facts: engine.Facts) -> Finding:
    least, most = ends
    weight = Weight("gap", most["removal_rate"] - least["removal_rate"], what_if=True)
    where = slices.conditions(most["by"], most["value"], facts["by"].get(BY + most["by"]) == "bands")
    search = Search.of(reason=most["condition"], where=where) if where else None
    numbers = {"least": least, "most": most}
    return Finding("values_differ", weight, Population(most["judged"]), numbers, search)


def _uneven(sweep: engine.Row, facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    """What a threshold would do that the user did not ask for stays off the first screen."""
    threshold, table = sweep["most_uneven"]["threshold"], results.tables["threshold_sweep_groups"]
    table = table[(table["condition"] == sweep["condition"]) & (table["threshold"] == threshold)]
    is_own = threshold == sweep["chosen"]["threshold"]
    moved = rf"({re.escape(sweep['field'])} [<>]=? )\S+"
    other = re.sub(moved, rf"\g<1>{number_text(threshold)}", sweep["condition"], count=1)
    rule = {"phrase": f"the rule “{sweep['condition'] if is_own else other}”", "hypothetical": True}
    removals = {"reason": sweep["condition"]} if is_own else {"where": other}
    wordings = {"identity": BY_IDENTITY, "dialect": BY_DIALECT} | {
        kind: by_value(kind.removeprefix(BY), "group", own == "bands") for kind, own in facts["by"].items()
    }
    for kind, wording in wordings.items():
        rows = table[table["kind"] == kind].rename(columns={"group": wording.name})
        yield from removed_more(wording, rows, rule, removals, None if is_own else DETAIL)


def _is_uneven_by_itself(condition: str, results: engine.Results) -> bool:
    """The other sections test one threshold and not all, so they can find what a sweep cannot."""
    tables = [table for name, table in results.tables.items() if name in ("identity_pmi", "dialect")]
    own = (table[table["code"] == condition] for table in tables)
    return any(MORE in set(rows["finding"]) or disparity.high_but_untested(rows) for rows in own)


def _thresholds(merged: engine.Merged, place: int, condition: Condition) -> list[float]:
    """None where the values are not all numbers, as where `< 2020` is asked of dates."""
    number = f"number_{place}"
    finite, others, is_whole = merged.row(
        f"SELECT count(*) FILTER (isfinite({number})), "
        f"count(*) FILTER (judged_{place} AND {number} IS NULL), "
        f"coalesce(bool_and({number} = floor({number})), false) FROM documents"
    )
    if others or not finite:
        return []
    # Thresholds drawn from the numbers of a few documents would give those numbers away.
    held = Holders(*merged.row(f"SELECT {COUNT_HOLDERS} FROM documents WHERE isfinite({number})"))
    corpus = Holders(*merged.row(f"SELECT {COUNT_HOLDERS} FROM documents"))
    is_public = may_publish(held, is_kind=has_few_sources(corpus))
    cuts = round_cuts(percentiles_in(merged, number, "documents"), FEWEST_THRESHOLDS, is_whole)
    return sorted({*(cuts if is_public else ()), float(condition.threshold or 0)})


def _summary(curve: pd.DataFrame, groups: pd.DataFrame) -> dict[str, Any]:
    points = curve.assign(typed=curve["threshold"].map(number_text)).to_dict("records")
    chosen = int(np.flatnonzero(curve["chosen"])[0])
    lower, higher = (
        [point for point in side if point["documents_kept"] != points[chosen]["documents_kept"]]
        for side in (points[:chosen], points[chosen:])
    )
    of_people = groups[~groups["kind"].isin(["domain", "topic"]) & groups["is_clear"]]
    found = of_people[of_people["finding"] == disparity.MORE]
    distance = (found["threshold"] - points[chosen]["threshold"]).abs()
    # The user's own threshold if it has a finding. Of thresholds that remove the same, the nearest to it.
    is_own = distance == 0
    found = found[is_own] if is_own.any() else found.loc[distance.sort_values(kind="stable").index]
    tested = of_people.dropna(subset="adjusted_p")
    at_chosen = tested[(tested["threshold"] == points[chosen]["threshold"]) & (tested["kind"] == "identity")]
    comparisons = len(tested.drop_duplicates(["kind", "group", "excluded", "other_rate"]))
    return {
        "thresholds": len(points),
        "chosen": points[chosen],
        "neighbours": [*lower[-1:], *higher[:1]],
        "most_uneven": None if found.empty else found.loc[found["adjusted_low"].idxmax()].to_dict(),
        "largest_group": disparity.could_have_shown(at_chosen.sort_values("group"), comparisons),
        "shown": sweep_groups.shown_groups(groups),
    }
