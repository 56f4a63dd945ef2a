"""Concludes whether a rule removes some documents more often than others, by the values of any field."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Row, Search, Weight
from ccaudit_audit.measures.excluded.rule_counts import rule_searches, too_few_removed
from ccaudit_audit.stats.disparity import FEWER, LENGTH, MIN_RATIO, MORE, high_but_untested
from ccaudit_audit.stats.english import english_only
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.filters.filter import STAGE, WHOLE


@dataclass(frozen=True)
class Wording:
    """How findings speak of one field's values, and list their documents."""

    name: str
    """The field's, which is also its column in a table."""
    whose: str
    """It stands between "the documents" and a value, as "that mention"."""
    options: Callable[[Any], Mapping[str, Any]]
    """Those of `search`, for one value's documents. Empty where no search lists these."""
    labels: Mapping[Any, str] = field(default_factory=dict)
    """A value without one is put in quotation marks."""
    others: str = "the others"
    noun: str = ""
    """What a sentence calls a value, if not by the field's name."""
    unit: str = "document"
    scope: str = ""
    """After a number of documents, it says which were compared, as " with a value of genre"."""
    counterparts: Sequence[tuple[str, str]] = ()
    """Neither of such a pair is named alone where the other fares as badly."""

    def label(self, row: Row) -> str:
        return self.labels.get(row[self.name], f"“{row[self.name]}”")

    def described(self, row: Row) -> dict[str, Any]:
        ratio = row["adjusted_ratio"], row["adjusted_low"], row["adjusted_high"]
        return {**row, "whose": f"{self.whose} {self.label(row)}", "ratio": ratio}

    def listed(self, kind: str, weight: Weight, rule: Row, rows: Sequence[Row]) -> Iterator[Finding]:
        """A finding that only names some groups, if there are any."""
        if rows:
            numbers = {"rule": rule, "whose": self.whose, "labels": list(map(self.label, rows))}
            population = Population(len(rows), "group")
            yield Finding(kind, weight, population, numbers | {"others": self.others, "unit": self.unit})

    def shown(
        self, table: pd.DataFrame, rule: Row, on_language: Sequence[str]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows of this rule, and the other rules' findings."""
        is_lost = table["stage"].isin(on_language) & (table["excluded"] > 0)
        loses_some = is_lost.groupby([table["filter"], table[self.name]]).transform("any")
        # A whole filter is compared without what its stages on language remove, which a search would list.
        table = table.assign(is_listable=(table["level"] != WHOLE) | ~loses_some)
        is_own = table["code"] == rule["code"]
        return table[is_own], table[~is_own & table["finding"].isin([MORE, FEWER])]

    def searches(self, row: Row) -> dict[str, Search]:
        return rule_searches(row, **self.options(row[self.name])) if row.get("is_listable", True) else {}


def any_of_the_words(label: str) -> str:
    """An identity's label "men, a man…" gives: “men”, “a man” or the like."""
    words = [f"“{word}”" for word in label.removesuffix("…").split(", ")] + ["the like"] * label.endswith("…")
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def uneven_removal(
    groups: Wording, table: pd.DataFrame, rule: Row, commonest: Row | None, on_language: Sequence[str] = ()
) -> Iterator[Finding]:
    """From what `unevenness.with_findings` and `leading_rule` give, and `disparity.could_have_shown`.

    A whole filter was compared without the stages `on_language`. Without `commonest` there is no null result.
    """
    table = table[table["filter"] == rule["filter"]]
    own = table[table["code"] == rule["code"]]
    fewer, anywhere = _with_finding(own, FEWER), _with_finding(table, MORE)
    untested, high = list(_untested(rule, groups.unit, groups.scope)), high_but_untested(own)
    untested = untested or list(groups.listed("high_but_untested", CONTEXT, rule, high))
    if _with_finding(own, MORE):
        stages = table[(table["level"] == STAGE) & ~table["stage"].isin(on_language)]["code"].unique()
        is_exact = rule["level"] != WHOLE or rule["excluded"] == rule["english_removed"]
        yield from removed_more(groups, own, rule, {"reason": rule["code"] if is_exact else list(stages)})
    elif anywhere:  # No stage as a whole is uneven, but one of its reasons is.
        code, reason = anywhere[0]["code"], {**rule, "phrase": f"the rule “{anywhere[0]['rule']}”"}
        yield from removed_more(groups, table[table["code"] == code], reason, {"reason": code}, DETAIL)
    elif commonest and not fewer and not untested:
        numbers = {"rule": rule, "name": groups.noun or groups.name, "group": groups.described(commonest)}
        yield Finding("none_removed_more", NOT_FOUND, Population(rule["documents"], groups.unit), numbers)
    yield from groups.listed("removed_less", DETAIL, rule, fewer)
    yield from groups.listed("differs_by_length", DETAIL, rule, _with_finding(own, LENGTH))
    yield from untested


def english_compared(rule: Row, english: Mapping[str, int]) -> Iterator[Finding]:
    yield from english_only(english)
    if 0 < rule["documents"] < english["english"]:
        stage = None if rule["level"] == WHOLE else rule["phrase"]
        yield Finding("reached", NOTE, Population(rule["documents"], "English document"), {"stage": stage})


def removed_more(
    groups: Wording, table: pd.DataFrame, rule: Row, removals: Mapping[str, Any], weight: Weight | None = None
) -> Iterator[Finding]:
    """From one rule's rows. `removals` are the options of `search` for all that it removes."""
    if not (found := _with_finding(table, MORE)):
        return
    top, alike = found[0], counterpart_alike(groups, table, found[0])
    narrowed = Search.of(**groups.options(top[groups.name])).options
    yield Finding(
        "removed_more_alike" if alike else "removed_more",
        weight or Weight("uneven", top["adjusted_low"], rule["hypothetical"]),
        Population(top["documents"], groups.unit),
        {"rule": rule, "group": groups.described(top), "others": groups.others}
        | ({"counterpart": groups.described(alike)} if alike else {}),
        Search(Search.of(**removals).options + narrowed) if narrowed else None,
    )
    rest = [
        row
        for row in found[1:]
        if row[groups.name] != alike.get(groups.name)
        and counterpart_alike(groups, table, row).get("finding", MORE) == MORE
    ]
    yield from groups.listed("also_removed_more", DETAIL, rule, rest)


def _with_finding(table: pd.DataFrame, finding: str) -> list[dict[Any, Any]]:
    found = table[table["finding"] == finding]
    return list(found.sort_values("adjusted_low", ascending=False, kind="stable").to_dict("records"))


def counterpart_alike(groups: Wording, table: pd.DataFrame, row: Row) -> dict[Any, Any]:
    """The row of its counterpart, if that was tested and has a ratio within this one's interval, or above."""
    own = row[groups.name]
    names = [name for pair in groups.counterparts if own in pair for name in pair if name != own]
    tested = table[table[groups.name].isin(names) & table["adjusted_p"].notna()]
    alike = tested[tested["adjusted_ratio"].fillna(float("inf")) >= max(row["adjusted_low"], MIN_RATIO)]
    return next(iter(alike.to_dict("records")), {})


def _untested(rule: Row, unit: str, scope: str) -> Iterator[Finding]:
    removed = Population(rule["excluded"], unit)
    if rule["on_language"] and removed.size:
        yield Finding("judges_language", NOTE, removed, {"rule": rule, "scope": scope})
    elif removed.size < MIN_TO_RANK:
        yield too_few_removed(rule, removed, scope)
    elif rule["independence_assumed"]:
        yield Finding("no_sources", NOTE, removed)
    elif not rule["enough_sites"]:
        yield Finding("too_few_sites_to_test", NOTE, Population(rule["documents"], unit), {"scope": scope})
