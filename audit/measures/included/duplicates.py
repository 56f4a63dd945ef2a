"""Documents with the very same text, and URLs that occur more than once. Blank texts are no copies."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash

from ccaudit_audit import engine
from ccaudit_audit.engine import NOT_FOUND, NOTE, Finding, Population, Search, Weight
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.text.arrays import Hashes
from ccaudit_core.text.documents import Documents

LARGEST_GROUPS, GROUPS_SHOWN = 1000, 10
IDS_LISTED = 10_000
LABELS = {"same": {"text": "Same text", "url": "Same URL"}}
GROUP_SIZES = {1: "1", 2: "2", 3: "3 to 9", 10: "10 to 99", 100: "100 to 999", 1000: "1,000 or more"}
_BAND = f"CASE {' '.join(f'WHEN copies >= {least} THEN {least}' for least in reversed(GROUP_SIZES))} END"
_MEMBERS = f"""SELECT printf('%016x', id) AS id, count(*) AS documents, printf('%016x', first) AS "group"
    FROM (SELECT text, count(*) AS copies, min(id) AS first FROM hashes GROUP BY text HAVING copies > 1)
    JOIN hashes USING (text)
    GROUP BY hashes.id, first, copies ORDER BY copies DESC, first, 1 LIMIT {IDS_LISTED}"""
EXTRA_COPIES = "count(nullif(text, 0)) - count(DISTINCT nullif(text, 0))"
"""SQL over a column `text` of `text_keys`."""


def text_keys(documents: Documents) -> Hashes:
    """Copies have the same key, and a blank text has 0."""
    return np.where([not text or text.isspace() for text in documents.text], 0, documents.text_hashes)


@engine.register("duplicates", view="included", place=50)
class Duplicates(engine.Measure):
    stores_findings = True
    partials = {"hashes": engine.Rows()}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        urls = [xxhash.xxh3_64_intdigest(url.strip().encode()) if url else None for url in documents.url]
        texts = text_keys(documents)
        hashes = {"text": pa.array(texts, mask=texts == 0), "url": pa.array(urls, pa.uint64())}
        return {"hashes": engine.table_of(id=documents.ids, **hashes, bytes=documents.sizes)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        sizes, largest = zip(*(_groups(merged, same) for same in ("text", "url")), strict=True)
        summary = {same: _summary(size) for same, size in zip(("text", "url"), sizes, strict=True)}
        rows = [{"same": same, **row} for same, row in summary.items() if same == "text" or row["documents"]]
        facts = {f"{same}_{name}": value for same, row in summary.items() for name, value in row.items()}
        tables = {
            "duplicates": pd.DataFrame(rows),
            "duplicate_group_sizes": pd.concat(sizes, ignore_index=True),
            "duplicate_groups": pd.concat(largest, ignore_index=True),
            "duplicate_documents": merged.query(_MEMBERS),
        }
        facts["blank"] = merged.row("SELECT count(*) FROM hashes WHERE text IS NULL")[0]
        too_few = (facts["text_documents"] or 0) < MIN_FOR_A_SHARE
        groups = tables["duplicate_groups"].sort_values("documents", ascending=False, kind="stable")
        shown = {
            "summary": tables["duplicates"].replace(LABELS).to_dict("records"),
            "largest_groups": groups.head(GROUPS_SHOWN).replace(LABELS).to_dict("records"),
        }
        return engine.Findings(tables, facts | shown | {"too_few": too_few, "groups_listed": LARGEST_GROUPS})

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        texts = Population(facts["text_documents"], "non-empty document" if facts["blank"] else "document")
        if not facts["url_documents"]:
            yield Finding("no_urls", NOTE, texts, {"topic": "Repeated URLs"})
        if facts["too_few"]:
            yield Finding("too_few", NOTE, texts)
        elif copies := facts["text_surplus"]:
            share, size = facts["text_surplus_share"], facts["text_surplus_bytes"]
            # In a part of a corpus, a copy is seen only if both documents were drawn.
            numbers = {"copies": copies, "share": share, "bytes": size, "at_least": bool(results.run["read"])}
            listed = int(results.tables["duplicate_documents"]["documents"].sum())
            numbers |= {"repeated": facts["text_repeated"], "listed": listed}
            yield Finding(
                "copies", Weight("fault", share), texts, numbers, results.listed_in("duplicate_documents")
            )
        else:
            yield Finding("no_copies", NOT_FOUND, texts)

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        """No search tells a copy from its original, so a group leads to one member."""
        return {"id": Search.of(id=row["id"])} if table == "duplicate_groups" else {}


def _groups(merged: engine.Merged, same: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """How many groups of each size share a text or a URL, and the largest of them."""
    merged.connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE groups AS
        SELECT count(*) AS copies, min(id) AS id, sum(bytes)::BIGINT AS bytes, max(bytes) AS longest
        FROM hashes WHERE "{same}" IS NOT NULL GROUP BY "{same}" """
    )
    sizes = merged.query(
        f"""SELECT '{same}' AS same, {_BAND} AS copies, count(*) AS groups, sum(copies)::BIGINT AS documents,
        sum(bytes)::BIGINT AS bytes, sum(bytes - longest)::BIGINT AS surplus_bytes
        FROM groups GROUP BY 1, 2 ORDER BY 2"""
    )
    largest = merged.query(
        f"""SELECT '{same}' AS same, printf('%016x', id) AS id, copies AS documents, bytes FROM groups
        WHERE copies > 1 ORDER BY copies DESC, groups.id LIMIT {LARGEST_GROUPS}"""
    )
    sizes["copies"] = sizes["copies"].map(GROUP_SIZES).astype(str)
    return sizes.assign(share=sizes["documents"] / sizes["documents"].sum()), largest


def _summary(sizes: pd.DataFrame) -> dict[str, int | float | None]:
    """`repeated` counts every member of a group; `surplus` all but one, which deduplication would remove."""
    documents, distinct = int(sizes["documents"].sum()), int(sizes["groups"].sum())
    return {
        "documents": documents,
        "distinct": distinct,
        "repeated": int(sizes.loc[sizes["copies"] != GROUP_SIZES[1], "documents"].sum()),
        "surplus": documents - distinct,
        "surplus_share": (documents - distinct) / documents if documents else None,
        "surplus_bytes": int(sizes["surplus_bytes"].sum()),
    }
