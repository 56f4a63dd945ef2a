"""What `ccaudit review` tells its user."""

from collections.abc import Iterator
from typing import Any

from ccaudit_audit.engine import Findings
from ccaudit_audit.render import wording


def describe_draw(found: Findings) -> Iterator[str]:
    facts = found.facts
    yield f"Wrote {wording.plural(facts['pages'], 'page')} to {facts['sheet']}."
    yield f"The verdicts are in {facts['key']}: keep it, and do not show it to the coders.\n"
    yield from facts["instructions"]
    yield "\nThen give the sheet to `ccaudit review --labels` or `ccaudit datasheet --labels`."


def describe_labels(found: Findings) -> Iterator[str]:
    facts, tables = found.facts, found.tables
    yield f"{facts['labelled']:,} of {wording.plural(facts['drawn'], 'page')} labelled."
    shares = tables["hand_check_labels"]
    for _, rows in shares.groupby(["sample", "reason", "group", "verdict"], sort=False):
        first = next(rows.itertuples())
        if first.labelled:
            yield f"{_group(first)}, {first.verdict}: {first.labelled:,} labelled of {first.population:,}"
            given = rows[rows["documents"] > 0].itertuples()
            yield "  " + "; ".join(f"{row.label}: {_estimate(row.share, row)}" for row in given)
    for row in tables["hand_check_junk"].itertuples():
        share = _estimate(row.share, row)
        yield f"\nShare of the corpus that should be removed: {share}, n = {row.decided:,}"
    if len(tables["hand_check_precision"]):
        yield "\nPrecision, the share of removed pages that should be removed:"
    for row in tables["hand_check_precision"].itertuples():
        yield f"  {_group(row)}: {_estimate(row.precision, row)}, n = {row.decided:,}"
    for row in tables["hand_check_agreement"].itertuples():
        pages, kappa = wording.plural(row.documents, "page"), _estimate(row.kappa, row, "number")
        yield f"Coders {row.coders} agree on {wording.percent(row.agreement)} of {pages}; kappa is {kappa}."
    for row in tables["hand_check_clusters"].itertuples():
        yield f"Cluster {row.cluster}: {wording.text(row.name)}"


def _group(row: Any) -> str:
    return wording.text(f"{row.rule}, {row.by} {row.group}" if row.group else row.rule)


def _estimate(value: float | None, row: Any, style: str = "percent") -> str:
    return wording.with_interval((value, row.low, row.high), style)
