"""Sets two finished audits side by side. Their counts cover whole corpora, so none needs a test."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from ccaudit_audit.comparison.findings import CONCLUSIONS
from ccaudit_audit.comparison.pair import SIDES
from ccaudit_audit.engine import Findings, NotMeasured, Results
from ccaudit_audit.engine.migrations import are_comparable
from ccaudit_audit.engine.results import Section

Audits = Mapping[str, Results]
"""By side."""
DUPLICATES = {"text": "The same text as another", "url": "The same URL as another"}
SIZES = ["documents", "tokens", "bytes", "empty_documents", "approximate_documents"]


def compared_sizes(audits: Audits) -> Findings:
    rows = [
        {"side": side, "corpus": each.run["corpus"]} | {name: each.facts["overview"][name] for name in SIZES}
        for side, each in audits.items()
    ]
    facts = {row["side"]: row | {"side": row["side"].upper()} for row in rows}
    return Findings({"compared_sizes": pd.DataFrame(rows)}, facts)


def compared_contamination(audits: Audits) -> Findings:
    found = _findings(audits, "contamination", needs_all=True)
    tables = [each.tables["contamination"] for each in found]
    table = _joined(
        tables, ["benchmark", "field"], {"leaked": "leaked", "distinct": "items"}, "leaked_rate", "inner"
    )
    if table.empty:
        raise NotMeasured("The two sides were searched for different benchmarks.", "")
    titles = dict(zip(tables[0]["benchmark"], tables[0]["title"], strict=True))
    table.insert(2, "title", table["benchmark"].map(titles))
    table = table.assign(leaked=table["leaked_a"] + table["leaked_b"] > 0)
    table = table.sort_values("leaked", ascending=False, kind="stable", ignore_index=True)
    shared = set(zip(table["benchmark"], table["field"], strict=True))
    alone = {
        name
        for each in tables
        for name, field in zip(each["benchmark"], each["field"], strict=True)
        if (name, field) not in shared
    }
    facts = {
        "benchmarks": int(table["benchmark"].nunique()),
        "items": int(table["items_a"].sum()),
        "on_one_side_only": sorted(alone),
        **{
            f"documents_{side}": each.facts["contaminated_documents"]
            for side, each in zip(SIDES, found, strict=True)
        },
    }
    return Findings({"compared_contamination": table}, facts | _widest(table[table["leaked"]]))


def compared_personal_data(audits: Audits) -> Findings:
    found = _findings(audits, "personal_data")
    table = _joined(
        [each.tables["personal_data"] for each in found], ["kind"], {"documents": "documents"}, "share"
    )
    names = dict(
        zip(
            found[0].tables["personal_data"]["kind"],
            (row["kind"] for row in found[0].facts["kinds"]),
            strict=True,
        )
    )
    table = table.set_index("kind").loc[list(names)].reset_index()
    table.insert(1, "name", table["kind"].map(names))
    return Findings({"compared_personal_data": table}, _widest(table[table["kind"] == "any"]))


def compared_duplicates(audits: Audits) -> Findings:
    tables = [each.tables["duplicates"] for each in _findings(audits, "duplicates", needs_all=True)]
    table = _joined(tables, ["same"], {"surplus": "surplus"}, "surplus_share", "inner")
    table.insert(1, "name", table["same"].map(DUPLICATES))
    return Findings({"compared_duplicates": table}, _widest(table[table["same"] == "text"]))


def compared_languages(audits: Audits) -> Findings:
    tables = [each.tables["languages"] for each in _findings(audits, "languages")]
    table = _joined(tables, ["language", "name"], {"documents": "documents"}, "share")
    return Findings({"compared_languages": table}, _widest(table[table["language"] != "unknown"]))


def compared_site_shares(audits: Audits) -> Findings:
    tables = [each.tables["sites"].dropna(subset="site") for each in _findings(audits, "sources")]
    table = _joined(tables, ["site"], {"documents": "documents", "tokens": "tokens"}, "share")
    return Findings({"compared_sites": table}, _widest(table))


def compared_stages(audits: Audits) -> Findings:
    found = [each.tables.get("stages") for each in audits.values()]
    tables = [each.drop_duplicates("stage") for each in found if each is not None]
    columns = {"removed": "removed", "judged": "judged"}
    table = (
        _joined(tables, ["stage"], columns, "removal_rate", "inner") if len(tables) == len(SIDES) else None
    )
    if table is None or table.empty:
        raise NotMeasured("The two datasheets have no stage of filtering in common.", "")
    order = {stage: place for place, stage in enumerate(tables[0]["stage"])}
    table = table.sort_values("stage", key=lambda names: names.map(order), ignore_index=True)
    what_ifs = [
        {stage["name"] for one in each.run["filters"] if one["hypothetical"] for stage in one["stages"]}
        for each in audits.values()
    ]
    for side, stages in zip(SIDES, what_ifs, strict=True):
        table[f"what_if_{side}"] = table["stage"].isin(stages)
    return Findings({"compared_stages": table}, _widest(table))


FAULTS = (compared_contamination, compared_personal_data, compared_duplicates, compared_languages)
OF_DATASHEETS = (compared_sizes, *FAULTS, compared_site_shares, compared_stages)


def sections_of(audits: Audits, parts: Sequence[Callable[[Audits], Findings]]) -> dict[str, Section]:
    sections = {}
    for part in parts:
        name = part.__name__
        try:
            sections[name] = Section(name, "comparison", part(audits), conclude=CONCLUSIONS[name])
        except NotMeasured as lack:
            sections[name] = Section(name, "comparison", None, lack)
    return sections


def _findings(audits: Audits, name: str, needs_all: bool = False) -> list[Findings]:
    """With `needs_all`, the counts of a random part of a corpus say too little about the whole."""
    found = []
    lacks = [each.sections[name].not_measured for each in audits.values() if name in each.sections]
    is_shared = len(lacks) == len(SIDES) and all(lacks)
    for side, each in audits.items():
        section, again = each.sections.get(name), f"ccaudit datasheet --corpus {side.upper()}"
        if section is None:
            raise NotMeasured(f"The datasheet of {side.upper()} lacks this section.", again)
        if lack := section.not_measured:
            raise NotMeasured(
                lack.reason if is_shared else f"For {side.upper()}: {lack.reason}",
                lack.command.replace("CORPUS", side.upper()),
            )
        assert section.findings
        others = (other.sections[name] for other in audits.values() if name in other.facts)
        if section.earlier_method is not None and not all(are_comparable(section, other) for other in others):
            raise NotMeasured(f"The datasheet of {side.upper()} was measured by an earlier method.", again)
        if needs_all and each.run["read"]:
            raise NotMeasured(f"Only a part of {side.upper()} was read, which cannot give this count.", again)
        found.append(section.findings)
    return found


def _joined(
    tables: Sequence[pd.DataFrame], keys: list[str], counts: Mapping[str, str], share: str, how: str = "outer"
) -> pd.DataFrame:
    """The largest difference first. `counts` renames columns; a row that one side lacks counts as none."""
    named = [table[[*keys, *counts, share]].rename(columns={**counts, share: "share"}) for table in tables]
    table = named[0].merge(
        named[1], how=how, on=keys, suffixes=[f"_{side}" for side in SIDES], indicator=True
    )
    for side, lacking in zip(SIDES, ("right_only", "left_only"), strict=True):
        table.loc[table["_merge"] == lacking, [f"{name}_{side}" for name in (*counts.values(), "share")]] = 0
        table = table.astype(
            {f"{name}_{side}": "int64" for name in counts.values()} | {f"share_{side}": float}
        )
    table = table.drop(columns="_merge").assign(difference=(table["share_b"] - table["share_a"]).round(12))
    return table.sort_values(keys).sort_values(
        "difference", key=abs, ascending=False, kind="stable", ignore_index=True
    )


def _widest(table: pd.DataFrame) -> dict[str, Any]:
    rows = table.dropna(subset="difference").to_dict("records")
    return {"widest": max(rows, key=lambda row: abs(row["difference"]), default=None)}
