"""Splits a drawn sample into the rows that coders see and the key that they do not."""

from collections.abc import Iterator

import pandas as pd
import xxhash

from ccaudit_audit.engine import Findings
from ccaudit_audit.review.drawing import STRATUM, Drawing
from ccaudit_audit.review.key import CORPUS, DrawnPage, ReviewKey, Stratum
from ccaudit_audit.review.labels import ITEM, LABEL
from ccaudit_core.errors import InputError


def blind(drawing: Drawing, found: Findings, heading: ReviewKey) -> tuple[pd.DataFrame, ReviewKey]:
    """`heading` is the key without its pages, strata and tally."""
    tally = found.tables["tally"].set_index("reason")
    # A rule that removed nothing has no precision, so its kept pages would only cost the coders time.
    removing = tally.index[(tally["removed"] > 0) | (drawing.by == CORPUS)]
    found = Findings(
        {name: rows[rows["reason"].isin(removing)] for name, rows in found.tables.items()}, found.facts
    )
    drawn = found.tables["drawn"]
    if drawing.by == CORPUS and drawn.empty:
        raise InputError(f"{heading.corpus}: the corpus holds no document to draw. Check its options.")
    if drawing.by != CORPUS and not drawn["removed"].any():
        raise InputError(
            f"{heading.corpus}: no removed page fits this review, so there is nothing to check. "
            "Choose another --term or --reason, or the corpus and options that made the datasheet."
        )
    # Not in order of rank: pages of a rare stratum, as the removed ones mostly are, have higher ranks.
    pages = drawn.drop_duplicates("id").sort_values("rank", key=lambda ranks: ranks.map(_shuffled))
    numbers = {page: number for number, page in enumerate(pages["id"], 1)}
    parts = {
        "pages": [DrawnPage(id=f"{page.id:016x}", site_group=page.site_group) for page in pages.itertuples()],
        "strata": list(_strata(drawing, found, numbers)),
        "tally": {reason: row.tolist() for reason, row in tally.iterrows()},
    }
    key = heading.model_copy(update=parts).sealed()
    clusters = {
        ITEM: [key.item(int(cluster), is_cluster=True) for cluster in key.cluster_terms],
        "text": [f"Name the cluster with these top terms: {terms}" for terms in key.cluster_terms.values()],
    }
    rows = pd.concat([pages.assign(**{ITEM: list(map(key.item, numbers.values()))}), pd.DataFrame(clusters)])
    shown = [ITEM, LABEL, "note", *["passage"] * bool(drawing.terms or drawing.patterns), "url", "text"]
    return rows.reindex(columns=shown).astype(object).fillna(""), key


def _shuffled(rank: int) -> bytes:
    return xxhash.xxh3_128_digest(rank.to_bytes(8))


def _strata(drawing: Drawing, found: Findings, numbers: dict[int, int]) -> Iterator[Stratum]:
    drawn = dict(iter(found.tables["drawn"].groupby(list(STRATUM))["id"]))
    sizes = found.tables["sizes"].to_dict("records")
    order = [*drawing.terms, *drawing.clusters, ""]
    reasons = drawing.reasons
    sizes.sort(key=lambda row: (reasons.index(row["reason"]), order.index(row["group"]), not row["removed"]))
    for row in sizes:
        if row["group"] in drawing.clusters:
            if row["population"] < len(drawing.clusters[row["group"]]):
                raise InputError(
                    f"Cluster {row['group']} lists pages that this run does not remove. "
                    "Give the corpus, --blocklist and --excluded that made the datasheet."
                )
            # The clusters may have been made from a sample of the removed pages.
            removed = found.facts["clusterable"]
            row["population"] = round(len(drawing.clusters[row["group"]]) * removed / drawing.clustered)
        ids = drawn.get(tuple(row[name] for name in STRATUM), ())
        yield Stratum(**row, rows=sorted(numbers[each] for each in ids))


def strata_table(key: ReviewKey) -> pd.DataFrame:
    return pd.DataFrame(
        [each.model_dump(exclude={"rows"}) | {"drawn": len(each.rows)} for each in key.strata]
    )
