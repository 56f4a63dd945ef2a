"""How many documents and tokens are left after each stage."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.excluded import rule_counts
from ccaudit_audit.measures.excluded.reconciliation import Reconciliation, reconcile
from ccaudit_audit.measures.excluded.rule_counts import Record
from ccaudit_audit.measures.model_tokens import model_tokens, tokenizer_of
from ccaudit_audit.stats.english import rules_for_english
from ccaudit_audit.stats.intervals import share_drawn_singly
from ccaudit_core.filters import study
from ccaudit_core.filters.c4.as_filter import C4
from ccaudit_core.filters.filter import REASON, Filter
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents

REASONS_NAMED = 3
_COLUMNS = ["track", "year", "stage", "unit", "count"]
_FLOW_COLUMNS = ["track", "stage", "description", "unit", "count", "removed", "why", "hits", "tokens"]
_REMOVALS = ["judged", "removed", "removal_rate", "tokens_removed"]
_STAGE_COLUMNS = ["stage", *_REMOVALS, "filter", "rule", "left", "tokens_left", "has_text", "code"]
# What is left after each stage of a collection, and why the rest is not. The manifest counts more than these:
# pages that were lost, and what a cap would leave of the trend.
_COLLECTION_STAGES = {
    (study.DRAWN, "files"): ("WET files drawn", None),
    (study.SCANNED, "files"): ("WET files scanned", "not scanned yet"),
    (study.SCANNED, "records"): ("Records scanned", None),
    (study.LONG_ENOUGH, "records"): ("Long enough to search", "too short"),
    (study.CANDIDATE, "pages"): ("Hold a term", "no term"),
    (study.TRIAGED, "pages"): ("Pass screening", "menu, listing or denied URL"),
    (study.UNDER_CAP, "pages"): ("Under the domain cap", "too many from one domain"),
    (study.FETCHED, "pages"): ("Fetched", "not fetched or not readable"),
    (study.VALIDATED, "pages"): ("Term in the main text", "no term in the main text"),
    (study.ENGLISH, "pages"): ("English", "not English"),
    (study.GATED, "pages"): ("Pass the quality rules", "low quality or a listing"),
    (study.KEPT, "pages"): ("Kept", "near-duplicate"),
}


@engine.register("funnel", view="excluded", place=10)
class Funnel(engine.Measure):
    tokenizer: ResourceFile | None
    partials = {"rules": rule_counts.RULE_COUNTS, "corpus": engine.Sum()}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(tokenizer_of(subject))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        weights: dict[str, Callable[[Documents], Ints]] = {"tokens": lambda pages: pages.tokens.counts}
        if self.tokenizer:
            weights["model_tokens"] = partial(model_tokens, tokenizer=self.tokenizer)
        corpus = engine.table_of(tokens=batch.included.tokens.counts.sum())
        return {"rules": rule_counts.count_rules(batch, **weights), "corpus": corpus}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rules = rule_counts.counted_rules(merged, subject.filters)
        compared = [reconcile(each, rules, subject) for each in subject.filters]
        stages, filters, steps = list[Record](), [], list[Record]()
        for each, reconciled in zip(subject.filters, compared, strict=True):
            own = _with_remainders(reconciled.stages)
            stages += own
            filters.append(_summary(each, own))
            steps += _steps(each, own, rules)
        collected = [
            row for row in (subject.manifest or {}).get("funnel", ()) if row["track"] in study.TRACKS
        ]
        flow = pd.DataFrame([*_over_all_years(collected), *steps], columns=_FLOW_COLUMNS)
        tables = {
            "stages": pd.DataFrame(stages, columns=_STAGE_COLUMNS).astype(
                {"removal_rate": "float64", "tokens_removed": "Int64", "tokens_left": "Int64"}
            ),
            "funnel": pd.DataFrame([*collected, *steps], columns=_COLUMNS).astype({"year": "Int64"}),
            "flow": flow.astype(dict.fromkeys(("removed", "hits", "tokens"), "Int64")),
            **_reported(compared[0]),
        }
        if self.tokenizer:
            removed = [row.get("model_tokens_removed") for row in stages]
            tables["stages"]["model_tokens_removed"] = pd.array(removed, "Int64")
        if subject.view_sample:
            tables["stages"] = rule_counts.with_intervals(tables["stages"], "removed")
            for summary in filters:
                summary["low"], summary["high"] = share_drawn_singly(summary["removed"], summary["read"])[1:3]
        facts = picked(filters[0], "read", "kept", "kept_share", "tokens_read", "tokens_kept") | {
            "filters": filters,
            "corpus_tokens": merged.row("SELECT tokens FROM corpus")[0],
            "agrees_with_pipeline": compared[0].agrees,
            "tracks": {
                name: {f"{row['stage']}_{row['unit']}": row["count"] for row in part.to_dict("records")}
                for name, part in flow.groupby("track", sort=False)
            },
        }
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        own = [rule for rule in facts["filters"] if rule["read"] and not rule["for_comparison"]]
        swept = [each["condition"] for each in results.facts.get("threshold_sweep", {}).get("sweeps", ())]
        for rule in own:
            weight = CONTEXT if rule["hypothetical"] and rule["code"] == C4 else ANSWER
            weight = DETAIL if rule["code"] in swept else weight  # The sweep opens with the same count.
            numbers = {"rule": rule, "share": (rule["removed_share"], rule.get("low"), rule.get("high"))}
            numbers["for_english"] = rules_for_english(rule["code"], results)
            search = Search.of(reason=rule["code"]) if rule["removed_with_text"] else None
            yield Finding("filter_removed", weight, Population(rule["read"]), numbers, search)
            if rule["removed"] and not rule["hypothetical"] and facts["corpus_tokens"] < rule["tokens_kept"]:
                kept = Population(rule["tokens_kept"], "token")
                yield Finding("lines_cut", NOTE, kept, {"left": facts["corpus_tokens"]})
        if facts["agrees_with_pipeline"] is False:
            yield Finding("log_disagrees", ANSWER, Population(facts["read"]))
        if stages := facts["filters"][0]["without_text"]:
            yield Finding("without_text", NOTE, Population(len(stages), "stage"), {"stages": stages})

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        if table != "stages" or not row["has_text"]:
            return {}
        searches = rule_counts.rule_searches(row, "removed", "judged")
        return picked(searches, "removed") if row.get("lacks_text") else searches

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        """No search finds all that a stage judged, if the text that a later one removed was not kept."""
        first, stages = results.facts["funnel"]["filters"][0], results.tables["stages"]
        own = stages[stages["filter"] == first["code"]]
        return {"stages": own.assign(lacks_text=bool(first["without_text"]))}


def _with_remainders(stages: Sequence[Record]) -> list[Record]:
    """Tokens are those of the text that was read, so a stage that kept no removed text has no count."""
    tokens = next(stage["tokens_judged"] for stage in stages if "tokens_judged" in stage)
    rows = []
    for stage in stages:
        lost = stage.get("tokens_removed", 0)
        tokens -= lost
        rate = stage["removed"] / stage["judged"] if stage["judged"] else None
        own = {"removal_rate": rate, "left": stage["judged"] - stage["removed"], "tokens_left": tokens}
        rows.append(stage | own | {"tokens_removed": lost if stage["has_text"] else None})
    return rows


def _summary(own: Filter, stages: Sequence[Record]) -> dict[str, Any]:
    read, kept, tokens_kept = stages[0]["judged"], stages[-1]["left"], stages[-1]["tokens_left"]
    tokens_removed = sum(stage["tokens_removed"] or 0 for stage in stages)
    largest = max(stages, key=lambda stage: stage["removed"])
    return {
        "code": own.name,
        "phrase": own.title,
        "hypothetical": own.hypothetical,
        "for_comparison": own.for_comparison,
        "stages": len(stages),
        "read": read,
        "kept": kept,
        "removed": read - kept,
        "kept_share": kept / read if read else None,
        "removed_share": 1 - kept / read if read else None,
        "tokens_read": tokens_kept + tokens_removed,
        "tokens_kept": tokens_kept,
        "tokens_removed_share": tokens_removed / (tokens_kept + tokens_removed) if tokens_removed else 0.0,
        "largest": picked(largest, "phrase", "judged", "removed", "removal_rate"),
        "removed_with_text": sum(stage["removed"] for stage in stages if stage["has_text"]),
        "without_text": [stage["stage"] for stage in stages if not stage["has_text"]],
    }


def _steps(own: Filter, stages: Sequence[Record], rules: Sequence[Record]) -> Iterator[dict[str, Any]]:
    place = {"track": own.name, "unit": "documents"}
    summary, made = _summary(own, stages), {stage.name: stage.makes for stage in own.stages}
    sizes = {"count": summary["read"], "tokens": summary["tokens_read"]}
    yield place | {"stage": "read", "description": "All documents", **sizes}
    for stage in stages:
        variant = made.get(stage["stage"])
        yield place | {
            "stage": variant or f"after_{stage['stage']}",
            "description": "Kept" if stage is stages[-1] else "Left",
            "count": stage["left"],
            "tokens": stage["tokens_left"],
            "removed": stage["removed"],
            "why": _why(stage, rules),
        }


def _why(stage: Record, rules: Sequence[Record]) -> str:
    """The stage, and its commonest reasons with their counts."""
    own = [rule for rule in rules if (rule["stage"], rule["level"]) == (stage["stage"], REASON)]
    met = sorted((rule for rule in own if rule["removed"]), key=lambda rule: -rule["removed"])
    named = [rule for rule in met if not rule["is_private"]][:REASONS_NAMED]
    reasons = [f"{rule['rule']} ({rule['removed']:,})" for rule in named]
    if 0 < len(reasons) < len(met):
        reasons.append("and others")
    return f"{stage['rule']}: {', '.join(reasons)}" if reasons else str(stage["rule"])


def _reported(compared: Reconciliation) -> dict[str, pd.DataFrame]:
    """What the pipeline's own log says."""
    if compared.agrees is None:
        return {}
    steps = [(name, step.name, step.judged, step.removed) for name, step in compared.steps]
    lines = [
        (name, reason, step.lines_read, count, count / step.lines_read if step.lines_read else None)
        for name, step in compared.steps
        for reason, count in sorted(step.lines_removed.items(), key=lambda pair: -pair[1])
    ]
    return {
        "pipeline_steps": pd.DataFrame(steps, columns=["stage", "step", "judged", "removed"]),
        "line_edits": pd.DataFrame(
            lines, columns=["stage", "reason", "lines_read", "lines_removed", "share"]
        ),
    }


def _over_all_years(funnel: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The stages keep the manifest's order, which is the pipeline's."""
    totals: Counter[tuple[str, str, str]] = Counter()
    for row in funnel:
        totals[row["track"], row["stage"], row["unit"]] += row["count"]
    steps = []
    for track in study.TRACKS:
        before: dict[bool, int] = {}  # A page is a record, so only files are counted apart.
        for (own_track, stage, unit), count in totals.items():
            if own_track == track and (stage, unit) in _COLLECTION_STAGES:
                description, why = _COLLECTION_STAGES[stage, unit]
                removed = before[unit == "files"] - count if (unit == "files") in before else None
                values = (description, unit, count, removed, why, totals.get((track, stage, "hits")), None)
                steps.append(dict(zip(_FLOW_COLUMNS, (track, stage, *values), strict=True)))
                before[unit == "files"] = count
    return steps
