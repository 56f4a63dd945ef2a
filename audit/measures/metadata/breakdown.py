"""The corpus in slices by a field: sizes, lengths, copies, personal data, leaks and removals."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.disclosure import MIN_SOURCES, MIN_TEXTS, holder_keys
from ccaudit_audit.engine.finding import ANSWER, DETAIL, NOTE, Finding, Population, Search
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Facts, Findings, NotApplicable, NotMeasured, Results, Row
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.included.contamination.measure import Contamination
from ccaudit_audit.measures.included.personal_data import holds_personal_data
from ccaudit_audit.measures.metadata import slices
from ccaudit_audit.measures.metadata.slices import MISSING, OTHER, Slicing
from ccaudit_audit.measures.model_tokens import tokenizer_of
from ccaudit_audit.measures.sizes import size_columns
from ccaudit_audit.sources.ledger import GROUP
from ccaudit_audit.stats.scaling import Scaling
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.drawing import DrawnPart
from ccaudit_core.readers.fields import UNIT, is_derived, paths_named

_SLICES = """
    WITH own AS ({own}),
    sums AS (SELECT value, {sums} FROM own GROUP BY value),
    texts AS (SELECT value, count(DISTINCT text) AS different FROM own WHERE documents = 1 GROUP BY value),
    lengths AS (SELECT value, tokens, count(*) AS n FROM own WHERE documents = 1 GROUP BY ALL),
    medians AS (
        SELECT value, min(tokens) AS median_tokens FROM (
            SELECT * FROM lengths
            QUALIFY 2 * sum(n) OVER (PARTITION BY value ORDER BY tokens) >= sum(n) OVER (PARTITION BY value)
        ) GROUP BY value
    )
    SELECT sums.*, median_tokens, documents - coalesce(different, 0) AS duplicates
    FROM sums LEFT JOIN texts USING (value) LEFT JOIN medians USING (value) ORDER BY value"""
_SIZES = ("documents", "tokens", "bytes", "model_tokens")
# For each count of documents, the column of its share.
_SHARES = {
    "duplicates": "duplicate_share",
    "personal_data": "personal_data_share",
    "contaminated": "contaminated_share",
}


@register("breakdown", view="metadata", place=5)
@dataclass(frozen=True)
class Breakdown(Measure):
    fields: tuple[str, ...]
    filter: str
    contamination: Contamination | None
    tokenizer: ResourceFile | None
    reads_a_part: bool

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        fields = tuple(dict.fromkeys(name.strip() for name in subject.settings.by))
        if not fields:
            raise NotApplicable
        for name in fields:
            subject.corpus.require_field(name, "--by")
        contamination = None
        with suppress(NotMeasured):
            contamination = Contamination.prepare(subject)
        # A what-if beside a recorded filter was asked for, so it is the one of interest.
        chosen = next((each for each in subject.filters if each.hypothetical), subject.filters[0])
        return cls(
            fields, chosen.name, contamination, tokenizer_of(subject), subject.corpus.drawn is not None
        )

    @property
    def record_fields(self) -> tuple[str, ...]:
        return (*self.fields, UNIT) if self.reads_a_part else self.fields

    @property
    def partials(self) -> Mapping[str, Rows]:
        # Bands and rare values are known only after the pass, so each page keeps a row until then.
        return {f"field_{number}": Rows() for number in range(len(self.fields))}

    @property
    def _counts(self) -> list[str]:
        optional = ["model_tokens"] * bool(self.tokenizer) + ["contaminated"] * bool(self.contamination)
        return ["documents", "tokens", "bytes", "personal_data", "judged", "removed", *optional]

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        pages, included, verdicts = batch.pages, batch.included, batch.verdicts.of_filter(self.filter)

        def by_page(values: NDArray[Any]) -> NDArray[Any]:
            spread = np.zeros(len(pages), values.dtype)
            spread[batch.chosen] = values
            return spread

        of_included: dict[str, NDArray[Any]] = {
            **size_columns(included, self.tokenizer),
            "text": included.text_hashes,
            "personal_data": holds_personal_data(included),
        }
        if self.contamination:
            of_included["contaminated"] = self.contamination.contaminated(included)
        table = pa.table(
            {
                **{name: by_page(values) for name, values in of_included.items()},
                "judged": verdicts.judged,
                "removed": verdicts.removed,
                **{name: keys.astype(np.int32) for name, keys in holder_keys(pages).items()},
                # Tells copies apart, so that a page with several rare values counts once under "other".
                "serial": secrets.randbits(62) + np.arange(len(pages)),
            }
        )
        if self.reads_a_part:
            table = table.append_column("unit", pa.array(pages.field(UNIT), pa.string()))
        described = batch.chosen | verdicts.judged
        groups = (slices.groups_of(pages.field(name)) for name in self.fields)
        return {
            name: each.label(table, "value").filter(described[each.rows])
            for name, each in zip(self.partials, groups, strict=True)
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        tables, fields = [], {}
        for name, stored in zip(self.fields, self.partials, strict=True):
            slicing = slices.slicing_of(merged, stored, name, _is_ours(name, subject))
            table, overlaps = self._slices(merged, stored, slicing, subject.corpus.drawn)
            tables.append(table.assign(field=name))
            fields[name] = {"kind": slicing.kind, "values": int(slicing.distinct), "overlaps": overlaps}
            fields[name] |= _summary(table)
            if slicing.kind != "bands" and slicing.labels and slices.search_for(name, slicing.labels[0]):
                fields[name]["where"] = f"{name} = {slicing.labels[0]}"
        facts = {
            "fields": fields,
            "filter": next(each.described() for each in subject.filters if each.name == self.filter),
            "has_contamination": bool(self.contamination),
            "min_documents": MIN_FOR_A_SHARE,
            "min_sites": MIN_SOURCES,
            "min_texts": MIN_TEXTS,
            "max_values": slices.MAX_VALUES,
        }
        leading = ["field", "value", "documents", "tokens", "share"]
        table = pd.concat(tables, ignore_index=True)
        return Findings({"breakdown": table[[*leading, *table.columns.drop(leading)]]}, facts)

    @staticmethod
    def conclude(facts: Facts, results: Results) -> Iterator[Finding]:
        fields, corpus = facts["fields"], Population(results.facts["overview"]["documents"])
        leading = max(fields, key=lambda name: fields[name]["slices"] > 1)  # The first that really splits.
        for name, field in fields.items():
            weight, largest = ANSWER if name == leading else DETAIL, field["largest"]
            numbers = {"field": name, **(largest or {}), "removals": field["ranges"].get("removal_rate")}
            if largest:
                kind = "one_slice" if largest["share"] == field["slices"] == 1 else "largest_slice"
                search = slices.search_for(name, largest["value"], field["kind"] == "bands")
                yield Finding(kind, weight, corpus, numbers, search)
            else:
                yield Finding("unpublished" if field["values"] else "no_values", weight, corpus, numbers)
            if field["overlaps"]:
                yield Finding("overlapping", NOTE, corpus, numbers)
            if field["missing_removed"] and not facts["filter"]["hypothetical"]:
                yield Finding("removed_without_value", NOTE, Population(field["missing_removed"]), numbers)
        if not facts["has_contamination"]:
            yield Finding("no_benchmark", NOTE, corpus)

    @staticmethod
    def searches(table: str, row: Row) -> Mapping[str, Search]:
        # A row does not say whether "3 to 9" is a band or a value, so it gets no search.
        search = slices.search_for(row["field"], row["value"])
        return {"documents": search} if search and not slices.BAND.fullmatch(row["value"]) else {}

    def _slices(
        self, merged: Merged, stored: str, slicing: Slicing, part: DrawnPart | None
    ) -> tuple[pd.DataFrame, bool]:
        """With whether any page is in several slices."""
        rows, pages = merged.query(f"SELECT count(*), count(DISTINCT serial) FROM {stored}").iloc[0]
        overlaps = bool(rows > pages)
        own = (
            f"SELECT {'DISTINCT' * overlaps} * EXCLUDE (value), "
            f"if(value IS NULL, '{MISSING}', {slicing.sql}) AS value FROM {stored}"
        )
        once = f"(SELECT DISTINCT * EXCLUDE (value) FROM {stored})" if overlaps else stored
        sums = ", ".join(f"sum({name}::BIGINT)::BIGINT AS {name}" for name in self._counts)
        table = merged.query(_SLICES.format(own=own, sums=sums)).set_index("value")
        table = table.loc[[label for label in (*slicing.labels, OTHER, MISSING) if label in table.index]]
        counted = table["documents"].where(table["documents"] > 0)
        table = table.assign(
            mean_tokens=table["tokens"] / counted,
            **{share: table[count] / counted for count, share in _SHARES.items() if count in table},
            removal_rate=table["removed"] / table["judged"].where(table["judged"] > 0),
        )
        if part:
            sizes, scaling = [name for name in _SIZES if name in table], Scaling(part)
            by_unit = merged.query(f"SELECT value, unit, {sums} FROM ({own}) GROUP BY ALL ORDER BY ALL")
            scaled = {value: scaling.totals(rows, sizes) for value, rows in by_unit.groupby("value")}
            table = (
                pd.DataFrame(scaled).T.astype("Int64").reindex(table.index).join(table.drop(columns=sizes))
            )
            whole = scaling.totals(merged.query(f"SELECT unit, {sums} FROM {once} GROUP BY ALL"), sizes)
        else:
            whole = merged.query(f"SELECT {sums} FROM {once}").iloc[0].to_dict()
        table["share"] = table["documents"] / (whole["documents"] or np.nan)
        table["share_of_tokens"] = table["tokens"] / (whole["tokens"] or np.nan)
        return table.astype({"median_tokens": "Int64"}).reset_index(), overlaps


def _is_ours(field: str, subject: Subject) -> bool:
    """One that we derive, or a study's groups. A record's own field of such a name could hold anything."""
    if subject.manifest and field.lower() == GROUP:
        return True
    return is_derived(field) and (bool(subject.manifest) or not paths_named(field, subject.corpus.fields))


def _summary(table: pd.DataFrame) -> dict[str, Any]:
    named = table[~table["value"].isin([OTHER, MISSING])]
    pooled = table.set_index("value").reindex([OTHER, MISSING]).fillna(0)
    summary = {
        "slices": len(named),
        "largest": named.loc[named["documents"].idxmax()].to_dict() if named["documents"].any() else None,
        "other_documents": int(pooled["documents"][OTHER]),
        "missing_documents": int(pooled["documents"][MISSING]),
        "missing_removed": int(pooled["removed"][MISSING]),
    }
    ranges = {}
    for column in ("median_tokens", *_SHARES.values(), "removal_rate"):
        seen = (
            named["judged"] if column == "removal_rate" else named.get("documents_read", named["documents"])
        )
        enough = named[seen >= MIN_FOR_A_SHARE]
        if column in table and len(enough) > 1 and enough[column].nunique() > 1:
            ends = enough.loc[[enough[column].idxmin(), enough[column].idxmax()], ["value", column]]
            ranges[column] = ends.to_numpy().tolist()
    return summary | {"ranges": ranges}
