"""The ledger's columns: one row for each page, kept or not."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ccaudit_core.text.documents import Documents

FORMAT_NAME = "ccaudit-ledger"
FORMAT_VERSION = 1
POINTERS_FORMAT, POINTERS_VERSION = "ccaudit-pointers", 1
C4_VARIANTS = ("noclean", "noblocklist", "en")
STUDY_VARIANT = "study"
STATED, GUESSED = "stated", "guessed"
VARIANT_TEXT = {
    "noclean": "raw_text",
    "noblocklist": "text",
    "en": "text",
    "study": "extracted_text",
}
WITH_BACKGROUND = "including background pages that hold no term and are in no variant"
"""Why a collected corpus has more rows than its datasheet has pages."""

_STRINGS = pa.list_(pa.string())
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("url", pa.string()),
        ("crawl", pa.string()),
        ("year", pa.int32()),  # Of the crawl, or else of the capture.
        ("captured", pa.string()),
        ("address", pa.string()),
        ("published", pa.string()),
        ("published_source", pa.string()),  # `stated` or `guessed`.
        ("raw_text", pa.string()),
        ("text", pa.string()),  # After C4's line rules. It has C4's own field name.
        ("extracted_text", pa.string()),  # The study's main text; null where the page was not fetched.
        ("judged", _STRINGS),  # The reason codes of the rules in whose population the page is.
        ("reasons", _STRINGS),  # Every rule that the page fails, within its population or not.
        ("blocklist_entries", _STRINGS),
        ("matched_terms", _STRINGS),
        ("term_groups", _STRINGS),
        ("study_terms", _STRINGS),  # The matched terms with which the page entered the study.
        ("study_groups", _STRINGS),
        ("tracks", _STRINGS),
        ("candidate", pa.bool_()),  # False for a page drawn only for the background; it is in no variant.
        ("background", pa.bool_()),
        ("in_noclean", pa.bool_()),
        ("in_noblocklist", pa.bool_()),
        ("in_en", pa.bool_()),
        ("in_study", pa.bool_()),
    ]
)
PAGE_COLUMNS = ("url", "captured", "address", "published")
"""What `Documents` hold beside the text."""


def page_columns(documents: Documents) -> dict[str, Any]:
    """The columns that describe pages as they were read."""
    return {
        "id": [f"{each:016x}" for each in documents.ids.tolist()],
        "year": documents.years,
        "raw_text": documents.text,
        **{name: getattr(documents, name) for name in PAGE_COLUMNS},
    }


def ledger_batch(columns: Mapping[str, Any]) -> pa.RecordBatch:
    """Rows from some of the columns. The rest are null, empty or false, but `candidate` is true."""
    rows = len(columns["id"])
    blanks = {_STRINGS: [[]] * rows, pa.bool_(): [False] * rows}
    filled = {field.name: blanks.get(field.type, [None] * rows) for field in SCHEMA}
    return pa.RecordBatch.from_pydict({**filled, "candidate": [True] * rows, **columns}, SCHEMA)


def documents_of(batch: pa.RecordBatch, text_column: str, **others: Any) -> Documents:
    """The batch must hold `PAGE_COLUMNS` and the text column. Text that was never fetched is empty."""
    columns = {name: batch[name].to_pylist() for name in PAGE_COLUMNS}
    if "published_source" in batch.schema.names:  # A guess never passes for the date that a page states.
        dates = zip(columns["published"], batch["published_source"].to_pylist(), strict=True)
        columns["published"] = [None if source == GUESSED else date for date, source in dates]
    return Documents.of(batch[text_column].fill_null("").to_pylist(), **columns, **others)
