"""What the coded mentions show of each target."""

from collections.abc import Callable, Iterator

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, records
from ccaudit_audit.stats.intervals import SIGNIFICANCE, adjusted_p_values
from ccaudit_audit.stats.too_little import MIN_TO_RANK

_QUESTION = {"question": "frames"}


def frame_findings(
    usage: engine.Facts, results: engine.Results, search: Callable[[engine.Row], engine.Search]
) -> Iterator[Finding]:
    facts, tables = usage.get("frames", {"attached": 0, "labelled": 0}), results.tables
    if not facts["attached"]:
        kind = "labels_elsewhere" if facts["labelled"] else "not_coded"
        yield Finding(kind, NOTE, Population(facts["labelled"], "coded passage"), _QUESTION)
        return
    coded = Population(facts["attached"], "coded passage")
    yield from _answers(usage, results, search, coded)
    mixes = tables["usage_code_mix"].dropna(subset="adjusted_p_value")
    mixes = mixes[mixes["finding"] | (adjusted_p_values(mixes["slope_p_value"]) < SIGNIFICANCE)]
    for row in records(mixes.sort_values("p_value", kind="stable")):
        yield Finding("mix", DETAIL, coded, _QUESTION | {"row": row})

    if coded.size >= MIN_TO_RANK:
        by_code = tables["usage_code_accuracy"]
        scores = by_code[["accuracy", "commonest_answer"]].to_dict("list")
        scores["useless"] = by_code.query("accuracy <= commonest_answer")["code"].tolist()
        yield Finding("classifier", DETAIL, coded, _QUESTION | scores)
    agreement = tables["usage_code_agreement"]
    if kappas := sorted(agreement.loc[agreement["mentions"] >= MIN_TO_RANK, "kappa"].dropna()):
        yield Finding("agreement", DETAIL, coded, _QUESTION | {"least": kappas[0], "most": kappas[-1]})
    elif agreement.empty:
        yield Finding("one_coder", NOTE, coded, _QUESTION)
    if facts["covered"] < facts["mentions"]:
        every = Population(facts["mentions"], "mention")
        yield Finding("part_covered", NOTE, every, _QUESTION | {"covered": facts["covered"]})
    if facts["attached"] < facts["drawn"]:
        numbers = engine.picked(facts, "drawn", "unsure") | {"absent": facts["labelled"] - facts["attached"]}
        yield Finding("labels_unused", NOTE, coded, _QUESTION | numbers)


def _answers(
    usage: engine.Facts,
    results: engine.Results,
    search: Callable[[engine.Row], engine.Search],
    coded: Population,
) -> Iterator[Finding]:
    """The surest change comes first. A target is told by the first kind of date that allows a test."""
    slopes = results.tables["usage_code_slopes"].sort_values("p_value", kind="stable")
    for place, (unit, rows) in enumerate(slopes.groupby("unit", sort=False)):
        by_date = [records(rows, dated_by=axis) for axis in usage["axes"]]
        testable = (own for own in by_date if any(row["low"] is not None for row in own))
        own = next(testable, next(filter(None, by_date)))
        tested = [row for row in own if row["adjusted_p_value"] is not None]
        mentions = Population(own[0]["mentions"], "English mention")
        if shifts := [row for row in tested if row["finding"]]:
            shifts.sort(key=lambda row: -row["slope"])
            weight = CONTEXT if place else ANSWER
            yield Finding("code_shift", weight, mentions, _QUESTION | {"rows": shifts}, search(own[0]))
        elif tested:
            widest = max(tested, key=lambda row: max(-row["low"], row["high"]))
            other = next(iter(records(rows, finding=True)), None)
            numbers = {"row": widest, "codes": sorted(row["code"] for row in tested), "other": other}
            weight = NOT_FOUND if place else ANSWER
            yield Finding("no_code_shift", weight, mentions, _QUESTION | numbers, search(own[0]))
        if untested := sorted(row["code"] for row in own if row not in tested):
            kind = "codes_without_sources" if usage["independence_assumed"] else "codes_untested"
            weight = DETAIL if tested or place else ANSWER
            yield Finding(kind, weight, coded, _QUESTION | {"unit": unit, "codes": untested})
