"""The topics of each target group's pages, by year. A changing mix can pass for a change in usage."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOTE, Finding, Population
from ccaudit_audit.fields.topic import UNCLEAR, VALUES, Topic
from ccaudit_audit.measures.study.collected import ANY_TARGET, BASELINE_ONLY, TermGroups
from ccaudit_audit.measures.study.usage.units import CAPTURED, PUBLISHED
from ccaudit_audit.stats import intervals as statistics
from ccaudit_audit.stats.shares import columns, per_site_group
from ccaudit_audit.stats.too_little import MIN_TO_RANK

TOPICS_DRAWN = 4
_SHIFTS = [
    "group",
    "topic",
    "from_year",
    "documents",
    "early_share",
    "late_share",
    "difference",
    "low",
    "high",
]


@engine.register("group_topics", view="included", place=6)
class GroupTopics(engine.Measure):
    term_groups: TermGroups
    record_fields = ("group", "year")
    partials = {"counts": engine.Sum("group", "topic", CAPTURED, PUBLISHED, "site_group")}
    needs_study = True

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(TermGroups.of(subject))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        members = self.term_groups.members(documents.field("group"))
        rows = engine.table_of(
            topic=Topic()(documents),
            captured=pa.array(documents.field("year"), pa.int64()),
            published=pa.array([day and int(day[:4]) for day in documents.published], pa.int64()),
            site_group=documents.site_groups,
            documents=1,
        )
        return {"counts": engine.Groups.of_masks(members).label(rows, "group")}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        counts = merged.frame("counts").dropna(subset="topic")
        counts = counts[~counts["group"].isin([ANY_TARGET, BASELINE_ONLY])]
        if counts.empty:
            raise engine.NotApplicable
        table = pd.concat(_by_year(counts, axis) for axis in (CAPTURED, PUBLISHED) if counts[axis].count())
        rows = [row for group, own in counts.groupby("group") for row in _shifts(str(group), own)]
        shifts = pd.DataFrame(rows, columns=[*_SHIFTS, "p_value"])
        shifts["p_value"] = statistics.adjusted_p_values(shifts["p_value"])
        totals = counts[counts["topic"] != UNCLEAR].groupby("topic")["documents"].sum()
        facts = {"largest": totals.nlargest(TOPICS_DRAWN).index.tolist(), "min_documents": MIN_TO_RANK}
        tables = {"group_topics": table.reset_index(drop=True), "group_topic_shifts": shifts}
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        tested = engine.records(results.tables["group_topic_shifts"].dropna(subset="p_value"))
        if shifted := [row for row in tested if row["p_value"] < statistics.SIGNIFICANCE]:
            row = max(shifted, key=lambda row: abs(row["difference"]))
            yield Finding("shifted", CONTEXT, Population(row["documents"]), {"row": row})
        elif tested:
            groups = list(dict.fromkeys(row["group"] for row in tested))
            numbers = {"groups": groups, "at_most": max(max(-row["low"], row["high"]) for row in tested)}
            yield Finding("no_shift", DETAIL, Population(len(groups), "group"), numbers)
        else:
            yield Finding("untested", NOTE, Population(0), {"topic": "topics between the years"})

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        shifts = results.tables["group_topic_shifts"]
        return {
            "group_topic_shifts": shifts.sort_values("difference", key=abs, ascending=False, kind="stable")
        }


def _by_year(counts: pd.DataFrame, axis: str) -> pd.DataFrame:
    dated = counts.dropna(subset=axis).astype({axis: "int64"}).rename(columns={axis: "year"})
    wide = dated.pivot_table("documents", ["group", "year"], "topic", "sum", fill_value=0)
    table = wide.reindex(columns=VALUES, fill_value=0).melt(value_name="documents", ignore_index=False)
    table = table.reset_index().assign(dated_by=axis)
    table["group_documents"] = table.groupby(["group", "year"])["documents"].transform("sum")
    table["share"] = table["documents"] / table["group_documents"]
    return engine.led_by(table.sort_values(["group", "year"], kind="stable"), "group", "dated_by")


def _shifts(group: str, own: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The later half of the crawl years against the earlier."""
    years = sorted(set(own[CAPTURED]))
    middle = years[len(years) // 2]
    halves = own[own[CAPTURED] >= middle], own[own[CAPTURED] < middle]
    totals = own.groupby("topic")["documents"].sum().drop(UNCLEAR, errors="ignore")
    for topic in totals.index[totals >= MIN_TO_RANK] if len(years) > 1 else ():
        held = [(per_site_group(half, half["topic"] == topic), per_site_group(half)) for half in halves]
        change = statistics.share_difference(held[0], held[1])
        late_share, early_share = (some.sum() / every.sum() for some, every in held)
        yield {
            **{"group": group, "topic": topic, "from_year": middle, "documents": totals[topic]},
            **{"early_share": early_share, "late_share": late_share, "p_value": change.p_value},
            **columns("difference", change, ""),
        }
