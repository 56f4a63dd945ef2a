"""Documents that show a machine made them. These are lower bounds: there is no general detector here."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.included.machine_signs import Sign, find_signs, signs
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE

ANY = "any"


@register("machine_text", view="included", place=15)
@dataclass(frozen=True)
class MachineText(Measure):
    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"years": Sum("year")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        found = find_signs(documents)
        columns = {
            "year": pa.array(documents.years, pa.int64()),
            "documents": np.ones(len(documents), np.int64),
            "with_url": pa.array(map(bool, documents.sites), pa.bool_()),
            ANY: np.logical_or.reduce(list(found.values())),
        }
        return {"years": pa.table(columns | found)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        years = merged.frame("years")
        totals = years.drop(columns="year").sum()
        overall = _rows(totals)
        tables = {"machine_text": pd.DataFrame(overall).astype({"documents": "Int64", "share": "float64"})}
        dated = years.dropna(subset="year").astype("int64")
        by_year = [{"year": int(each["year"])} | row for _, each in dated.iterrows() for row in _rows(each)]
        if by_year:
            tables["machine_text_years"] = pd.DataFrame(by_year).astype(
                {"documents": "Int64", "share": "float64"}
            )
        facts = {
            "documents": int(totals["documents"]),
            "with_sign": int(totals[ANY]),
            "with_sign_share": overall[-1]["share"],
            "has_urls": bool(totals["with_url"]),
            "years": len(dated),
            "undated": int(totals["documents"] - dated["documents"].sum()),
            "any_sign_by_year": [row for row in by_year if row["sign"] == ANY],
            "signs_found": [
                {"sign": name, "label": sign.label, "search": sign.search_arguments}
                for name, sign in signs().items()
                if totals[name]
            ],
            "precision": [
                {"label": sign.label, "checked": sign.checked, "correct": sign.correct}
                for sign in signs().values()
                if sign.checked
            ],
            "proxy_hosts": [host for sign in signs().values() for host in sign.hosts],
            "min_documents": MIN_FOR_A_SHARE,
        }
        return Findings(tables, facts)


def _rows(counts: pd.Series) -> list[dict[str, object]]:
    """A sign of hosts can be seen only in documents with a URL, and is not measured where none has one."""
    rows: list[dict[str, object]] = []
    for name, sign in (signs() | {ANY: Sign("Any sign")}).items():
        examined = int(counts["with_url" if sign.hosts else "documents"])
        found = int(counts[name])
        rows.append(
            {
                "sign": name,
                "label": sign.label,
                "examined": examined,
                "documents": found if examined else None,
                "share": found / examined if examined else None,
            }
        )
    return rows
