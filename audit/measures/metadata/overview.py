"""The paper's table 1: documents, tokens and bytes in each variant."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.sizes import IN_ORDER_OF_CLEANING, sizes_of


@register("overview", view="metadata", place=0)
@dataclass(frozen=True)
class Overview(Measure):
    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"sizes": Sum("variant")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        return {"sizes": sizes_of(batch.variants)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        table = merged.query(IN_ORDER_OF_CLEANING)
        chosen = table.set_index("variant").loc[subject.variant]
        return Findings({"overview": table}, chosen.to_dict() | {"variants": table["variant"].tolist()})
