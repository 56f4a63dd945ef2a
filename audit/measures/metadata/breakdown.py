"""The corpus in slices by a field: sizes, lengths, copies, personal data, leaks and removals."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, DETAIL, NOTE, Finding, Population, Search
from ccaudit_audit.engine.batch import holds_any
from ccaudit_audit.engine.disclosure import MIN_SOURCES, MIN_TEXTS
from ccaudit_audit.fields.benchmark import Benchmark
from ccaudit_audit.fields.personal import Personal
from ccaudit_audit.measures.excluded import rule_counts
from ccaudit_audit.measures.included.duplicates import EXTRA_COPIES, text_keys
from ccaudit_audit.measures.metadata import slices
from ccaudit_audit.measures.metadata.slices import MISSING, OTHER, Slicing
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_audit.stats.scaling import Scaling, unit_field
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.fields import Field
from ccaudit_core.readers.drawing import DrawnPart
from ccaudit_core.text.arrays import Mask

_SLICES = """
    WITH own AS ({own}),
    sums AS (SELECT value, {sums}, {copies} AS duplicates FROM own GROUP BY value),
    lengths AS (SELECT value, tokens, count(*) AS n FROM own WHERE documents = 1 GROUP BY ALL),
    medians AS (
        SELECT value, min(tokens) AS median_tokens FROM (
            SELECT * FROM lengths
            QUALIFY 2 * sum(n) OVER (PARTITION BY value ORDER BY tokens) >= sum(n) OVER (PARTITION BY value)
        ) GROUP BY value
    )
    SELECT * EXCLUDE (duplicates), duplicates FROM sums LEFT JOIN medians USING (value) ORDER BY value"""
# For each count of documents, the column of its share.
_SHARES = {
    "duplicates": "duplicate_share",
    "personal_data": "personal_data_share",
    "contaminated": "contaminated_share",
}


@engine.register("breakdown", view="metadata", place=5)
class Breakdown(engine.Measure):
    reads_verdicts = True
    fields: Mapping[str, Field]
    filter: str
    benchmark: Benchmark | None
    sizes: Sizes
    unit: Field | None

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not (fields := slices.by_fields(subject)):
            raise engine.NotApplicable
        benchmark = None
        with suppress(engine.NotMeasured):
            benchmark = subject.corpus.derived.prepare(Benchmark)
        # A what-if beside a recorded filter was asked for, so it is the one of interest.
        chosen = next((each for each in subject.filters if each.hypothetical), subject.filters[0])
        return cls(fields, chosen.name, benchmark, Sizes.of(subject), unit_field(subject.corpus))

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        # Bands and rare values are known only after the pass, so each page keeps a row until then.
        rows = {f"field_{number}": engine.Rows() for number in range(len(self.fields))}
        return rows | {"rules": rule_counts.RULE_COUNTS}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        pages, included, verdicts = batch.pages, batch.included, batch.verdicts.of_filter(self.filter)

        def by_page(values: NDArray[Any]) -> NDArray[Any]:
            spread = np.zeros(len(pages), values.dtype)
            spread[batch.chosen] = values
            return spread

        of_included: dict[str, NDArray[Any]] = {
            **self.sizes.columns(included),
            "text": text_keys(included),
            "personal_data": holds_any(Personal()(included)),
        }
        if self.benchmark:
            of_included["contaminated"] = holds_any(self.benchmark(included))
        sizes = {name: by_page(values) for name, values in of_included.items()}
        unit = {"unit": self.unit(pages)} if self.unit else {}

        def rows(field: Field, values: NDArray[Any], wanted: Mask, judged: Mask, **own: Any) -> pa.Table:
            table = slices.page_rows(pages, **own, **unit, judged=judged, removed=judged & verdicts.removed)
            return slices.groups_of(field, values[wanted].tolist()).label(table.filter(wanted), "value")

        tables, no_sizes = {}, {name: np.zeros_like(values) for name, values in sizes.items()}
        for name, field in zip(self.partials, self.fields.values(), strict=False):
            # Cleaning can change a page's value. Its verdict counts under the one that it had when judged.
            in_corpus, when_judged = np.full((2, len(pages)), None)
            in_corpus[batch.chosen] = np.fromiter(field(included), object)
            judged = verdicts.documents.where(verdicts.judged)
            when_judged[verdicts.judged] = np.fromiter(field(judged), object)
            apart = verdicts.judged & (~batch.chosen | (in_corpus != when_judged))
            kept = rows(field, in_corpus, batch.chosen, verdicts.judged & ~apart, **sizes)
            tables[name] = pa.concat_tables([kept, rows(field, when_judged, apart, apart, **no_sizes)])
        return tables | {"rules": rule_counts.count_rules(batch)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        tables, fields = [], {}
        chosen = next(each for each in subject.filters if each.name == self.filter)
        has_blocklist = bool(rule_counts.blocklists(merged) & {stage.name for stage in chosen.stages})
        for (name, field), stored in zip(self.fields.items(), self.partials, strict=False):
            slicing = slices.slicing_of(merged, stored, name, field)
            table = self._slices(merged, stored, slicing, subject.corpus.drawn)
            if is_circular := has_blocklist and field.is_like_a_blocklist:
                table = table.assign(removed=pd.NA, removal_rate=np.nan).astype({"removed": "Int64"})
            tables.append(table.assign(field=name))
            fields[name] = {"kind": slicing.kind, "values": slicing.distinct, "overlaps": slicing.overlaps}
            fields[name] |= _summary(table) | {"without_removals": is_circular}
            if slicing.kind != "bands" and slicing.labels and slices.search_for(name, slicing.labels[0]):
                fields[name]["where"] = f"{name} = {slicing.labels[0]}"
        facts = {
            "fields": fields,
            "filter": chosen.described(),
            "has_contamination": bool(self.benchmark),
            "min_documents": MIN_FOR_A_SHARE,
            "min_sites": MIN_SOURCES,
            "min_texts": MIN_TEXTS,
            "max_values": slices.MAX_VALUES,
        }
        table = engine.led_by(pd.concat(tables), "field", "value", "documents", "tokens", "share")
        return engine.Findings({"breakdown": table}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        fields, corpus = facts["fields"], Population(results.facts["overview"]["documents"])
        leading = max(fields, key=lambda name: fields[name]["slices"] > 1)  # The first that really splits.
        if leading in set(results.tables.get("by_language", {}).get("field", ())):
            leading = None  # That section answers already.
        for name, field in fields.items():
            weight, largest = ANSWER if name == leading else DETAIL, field["largest"]
            numbers = {"field": name, **(largest or {}), "removals": field["ranges"].get("removal_rate")}
            if largest:
                search = slices.search_for(name, largest["value"], field["kind"] == "bands")
                yield Finding("largest_slice", weight, corpus, numbers, search)
            else:
                yield Finding("unpublished" if field["values"] else "no_values", weight, corpus, numbers)
            if field["overlaps"]:
                yield Finding("overlapping", NOTE, corpus, numbers)
            if field["without_removals"]:
                yield Finding("without_removals", NOTE, corpus, numbers)
            if field["missing_removed"] and not facts["filter"]["hypothetical"]:
                yield Finding("removed_without_value", NOTE, Population(field["missing_removed"]), numbers)
        if not facts["has_contamination"]:
            yield Finding("no_benchmark", NOTE, corpus)

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        # A row does not say whether "3 to 9" is a band or a value, so it gets no search.
        search = slices.search_for(row["field"], row["value"])
        return {"documents": search} if search else {}

    def _slices(
        self, merged: engine.Merged, stored: str, slicing: Slicing, part: DrawnPart | None
    ) -> pd.DataFrame:
        own, overlaps = f"SELECT * FROM {slicing.rows}", slicing.overlaps
        once = f"(SELECT DISTINCT * EXCLUDE (value) FROM {stored})" if overlaps else stored
        counts = self.sizes.names("documents", "tokens", "bytes", "personal_data", "judged", "removed")
        sums = slices.sums_of([*counts, "contaminated"] if self.benchmark else counts)
        table = merged.query(_SLICES.format(own=own, sums=sums, copies=EXTRA_COPIES)).set_index("value")
        table = table.loc[[label for label in (*slicing.labels, OTHER, MISSING) if label in table.index]]
        counted = table["documents"].where(table["documents"] > 0)
        table = table.assign(
            mean_tokens=table["tokens"] / counted,
            **{share: table[count] / counted for count, share in _SHARES.items() if count in table},
            removal_rate=table["removed"] / table["judged"].where(table["judged"] > 0),
        )
        if part:
            sizes, scaling = self.sizes.names("documents", "tokens", "bytes"), Scaling(part)
            by_unit = merged.query(f"SELECT value, unit, {sums} FROM ({own}) GROUP BY ALL ORDER BY ALL")
            table = scaling.scaled(table, by_unit, sizes)
            whole = scaling.totals(merged.query(f"SELECT unit, {sums} FROM {once} GROUP BY ALL"), sizes)
        else:
            whole = merged.query(f"SELECT {sums} FROM {once}").iloc[0].to_dict()
        table["share"] = table["documents"] / (whole["documents"] or np.nan)
        table["share_of_tokens"] = table["tokens"] / (whole["tokens"] or np.nan)
        return table.astype({"median_tokens": "Int64"}).reset_index()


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
    ranges, read = {}, named.get("documents_read", named["documents"])
    for column in ("median_tokens", *_SHARES.values(), "removal_rate"):
        enough = named[(named["judged"] if column == "removal_rate" else read) >= MIN_FOR_A_SHARE]
        if column in table and len(enough) > 1 and enough[column].nunique() > 1:
            ends = enough.loc[[enough[column].idxmin(), enough[column].idxmax()], ["value", column]]
            ranges[column] = ends.to_numpy().tolist()
    return summary | {"ranges": ranges}
