"""What a step in each of the study's thresholds would do to its yield and to its trend."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.study.collected import TARGET, collection_of, query_side_table, terms_of
from ccaudit_audit.measures.study.trend.slopes import MIN_HITS, MIN_YEARS
from ccaudit_core.filters.study import CORPUS, KEPT, TRACKS, TREND, VALIDATED
from ccaudit_core.ledger.schema import STUDY_VARIANT

STRICTER, LOOSER = "stricter", "looser"
MAX_GROUP_COLUMNS = 4
_DESCRIBING = ["group", "label", "direction", "value", "moved_to", "now", "change", "share"]
_COLUMNS = ["track", "year", "record", "term", "group", "stage", "lost_if", "gained_if", "unfetched_if"]
# The corpus track counts pages, which fall only when all their hits in a group do; the trend track, hits.
# `lost`, `gained` and `unfetched` are counted for each threshold, and `now` under the threshold ''.
_EFFECTS = f"""
    WITH items AS (
        SELECT track, year, "group", record, CASE track WHEN '{TREND}' THEN term END AS hit,
            count(*) FILTER (stage = if(track = '{TREND}', '{VALIDATED}', '{KEPT}')) AS counted,
            flatten(list(lost_if)) AS lost, flatten(list(gained_if)) AS gained,
            flatten(list(unfetched_if)) AS unfetched
        FROM hits GROUP BY ALL)
    SELECT track, year, "group", effect, threshold, count(*) AS items FROM (
        SELECT track, year, "group", effect, unnest(CASE
            WHEN effect = 'now' AND counted > 0 THEN ['']
            WHEN effect = 'lost' THEN [key FOR key IN list_distinct(lost)
                                       IF len([other FOR other IN lost IF other = key]) = counted]
            WHEN effect = 'gained' AND counted = 0 THEN list_distinct(gained)
            WHEN effect = 'unfetched' THEN list_distinct(unfetched) END) AS threshold
        FROM items, (VALUES ('now'), ('lost'), ('gained'), ('unfetched')) AS effects(effect))
    GROUP BY ALL"""
_TOKENS = "SELECT track, year, sum(tokens_minlen)::DOUBLE AS tokens FROM files WHERE scanned GROUP BY ALL"


@engine.register("study_thresholds", view="excluded", place=26)
class StudyThresholds(engine.Measure):
    needs_study = True

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        collection = collection_of(subject)
        if "thresholds" not in collection:
            raise engine.NotMeasured(
                "An earlier ccaudit collected this corpus, and kept no measured values.",
                "ccaudit collect --corpus CORPUS --overwrite",
            )
        effects = query_side_table(subject, "hits", _COLUMNS, _EFFECTS)
        if effects.empty:
            raise engine.NotApplicable
        tokens = query_side_table(subject, "files", ["track", "year", "scanned", "tokens_minlen"], _TOKENS)
        roles = {term["group"]: term["role"] for term in terms_of(subject)}
        steps = pd.DataFrame(_steps(_distinct(collection["thresholds"]), roles, effects, tokens))
        steps = steps.astype({"slope_now": float, "slope": float})
        trends = _trends(steps)
        facts = _facts(steps) | {"trend_track": TREND if (trends["track"] == TREND).any() else CORPUS}
        return engine.Findings({"study_thresholds": steps, "study_threshold_trends": trends}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        thresholds, top = Population(facts["thresholds"], "threshold"), facts["largest"]
        if not top:
            yield Finding("no_large_group", NOTE, thresholds, picked(facts, "min_count", "unit"))
        elif top["change"]:
            step = top | {"gains": top["change"] > 0, "change": abs(top["change"]), "unit": facts["unit"]}
            kept = Search.of(variant=STUDY_VARIANT, group=top["group"]) if facts["track"] == CORPUS else None
            yield Finding("largest_step", CONTEXT, thresholds, step, kept)
        else:
            yield Finding("no_step_matters", NOT_FOUND, thresholds, picked(facts, "min_count", "unit"))
        if results.tables["study_threshold_trends"].empty:
            yield Finding("no_trends", NOTE, thresholds, picked(facts, "min_years", "min_count"))
        if facts["steps_needing_pages"]:
            yield Finding("unfetched", DETAIL, Population(facts["steps_needing_pages"], "looser step"))


def _distinct(thresholds: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """One that applies to two measured values is listed twice in the manifest."""
    by_key: dict[str, dict[str, Any]] = {}
    for each in thresholds:
        if each["key"] in by_key:
            by_key[each["key"]]["label"] += f", or {each['label'].lower()}"
        else:
            by_key[each["key"]] = dict(each)
    bounds = {"min": " (minimum)", "max": " (maximum)"}
    return [each | {"label": each["label"] + bounds.get(each["bound"], "")} for each in by_key.values()]


def _steps(
    thresholds: Sequence[engine.Row], roles: Mapping[str, str], effects: pd.DataFrame, tokens: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    """A row for each track, group, threshold and direction."""
    counts = effects.set_index(["track", "group", "effect", "threshold", "year"])["items"].to_dict()
    for track in (each for each in reversed(TRACKS) if (tokens["track"] == each).any()):
        read = tokens[(tokens["track"] == track) & (tokens["tokens"] > 0)].sort_values("year")
        for (group, role), threshold, direction in product(roles.items(), thresholds, (STRICTER, LOOSER)):
            if threshold[direction] is None:
                continue
            key = threshold["key"]
            now, lost, gained, unfetched = (
                np.array([counts.get((track, group, effect, name, year), 0) for year in read["year"]], int)
                for effect, name in (("now", ""), ("lost", key), ("gained", key), ("unfetched", key))
            )
            change, unknown = (-lost, 0) if direction == STRICTER else (gained, int(unfetched.sum()))
            yield {
                "track": track,
                "unit": "documents" if track == CORPUS else "hits",
                "role": role,
                "group": group,
                "threshold": key,
                "label": threshold["label"],
                "direction": direction,
                "value": threshold["value"],
                "moved_to": threshold[direction],
                "now": int(now.sum()),
                "change": int(change.sum()),
                "unfetched": unknown,
                "slope_now": _relative_slope(read, now),
                "slope": None if unknown else _relative_slope(read, now + change),
            }


def _relative_slope(read: pd.DataFrame, counts: np.ndarray[Any, Any]) -> float | None:
    """Of the least-squares line through the yearly counts per token, as a share of their mean."""
    if len(read) < MIN_YEARS or counts.sum() < MIN_HITS:
        return None
    years, rates = read["year"].to_numpy(float), counts / read["tokens"].to_numpy()
    years = years - years.mean()
    return float(years @ rates / (years @ years) / rates.mean())


def _trends(steps: pd.DataFrame) -> pd.DataFrame:
    """For each track and group, the range of the slope over all steps for which it is known."""
    rows, known = [], steps.dropna(subset="slope_now")
    for (track, role, group), own in known.groupby(["track", "role", "group"], sort=False):
        now, shift = own["slope_now"].iloc[0], (own["slope"] - own["slope_now"]).abs()
        slopes = [now, *own["slope"].dropna()]
        furthest = own["label"][shift.idxmax()] if shift.max() > 0 else None
        unknown = int(own["slope"].isna().sum())
        rows.append((track, role, group, now, min(slopes), max(slopes), furthest, unknown))
    columns = ["track", "role", "group", "slope_now", "lowest", "highest", "moved_most_by", "unknown_steps"]
    return pd.DataFrame(rows, columns=columns)


def _facts(steps: pd.DataFrame) -> dict[str, Any]:
    """The rows of the datasheet's table are of the corpus track, if it was run."""
    track = steps["track"].iloc[0]
    own = steps[steps["track"] == track]
    groups = own.sort_values("role", ascending=False, kind="stable")["group"].unique()[:MAX_GROUP_COLUMNS]
    moves = []
    for _, step in own.groupby(["threshold", "direction"], sort=False):
        first, changes = step.iloc[0], step.set_index("group")["change"]
        if changes.any() or step["unfetched"].any():
            move = picked(first, "label", "direction")
            move["from_to"] = f"{first['value']:g} to {first['moved_to']:g}"
            move |= {f"change_{number}": int(changes[group]) for number, group in enumerate(groups)}
            moves.append(move | {"unfetched": int(step["unfetched"].sum()), "size": int(changes.abs().sum())})
    targets = own[(own["role"] == TARGET) & (own["now"] >= MIN_HITS)]
    shares = targets["change"].abs() / targets["now"]
    largest = targets.assign(share=shares).sort_values("share", ascending=False, kind="stable").head(1)
    now = own.drop_duplicates("group").set_index("group")["now"]
    return {
        "track": track,
        "unit": own["unit"].iloc[0],
        "thresholds": int(own["threshold"].nunique()),
        "steps": len(own.drop_duplicates(["threshold", "direction"])),
        "groups": [{"group": group, "now": int(now[group])} for group in groups],
        "moves": sorted(moves, key=lambda move: (-move["size"], -move["unfetched"])),
        "steps_needing_pages": sum(move["unfetched"] > 0 for move in moves),
        "largest": next(iter(largest[_DESCRIBING].to_dict("records")), None),
        "min_count": MIN_HITS,
        "min_years": MIN_YEARS,
    }
