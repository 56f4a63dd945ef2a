"""The ledger's columns: one row for each page, kept or not."""

import pyarrow as pa

FORMAT_VERSION = 1
C4_VARIANTS = ("noclean", "noblocklist", "en")
STUDY_VARIANT = "study"
VARIANT_TEXT = {
    "noclean": "raw_text",
    "noblocklist": "clean_text",
    "en": "clean_text",
    "study": "extracted_text",
}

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
        ("clean_text", pa.string()),  # After C4's line rules.
        ("extracted_text", pa.string()),  # The study's main text; null where the page was not fetched.
        ("judged", _STRINGS),  # The reason codes of the rules in whose population the page is.
        ("reasons", _STRINGS),  # Every rule that the page fails.
        ("blocklist_entries", _STRINGS),
        ("matched_terms", _STRINGS),
        ("term_groups", _STRINGS),
        ("tracks", _STRINGS),
        (
            "candidate",
            pa.bool_(),
        ),  # False for a page drawn only for the background sample; it is in no variant.
        ("background", pa.bool_()),
        ("in_noclean", pa.bool_()),
        ("in_noblocklist", pa.bool_()),
        ("in_en", pa.bool_()),
        ("in_study", pa.bool_()),
    ]
)
