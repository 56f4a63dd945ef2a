"""The most that the readers accept. Each limit lies well above what real corpora hold."""

MAX_DOCUMENT_BYTES = 64_000_000
"""Of UTF-8 text. A long novel has 3 MB."""
MAX_RECORD_BYTES = 200_000_000
"""A line, row or WARC record. JSON's escapes make text outside ASCII up to three times as long."""
MAX_WARC_HEADER_BYTES = 1_000_000
MAX_USER_FILE_BYTES = 500_000_000
"""A benchmark, word list or spreadsheet, once decompressed. These are held in memory."""
MAX_DECOMPRESSION_RATIO = 200
"""Web text shrinks 3 to 10 times."""
RATIO_FREE_BYTES = 256_000_000
"""The ratio is judged past this much output, so that small, repetitive files pass."""
MAX_JSON_DEPTH = 1024
"""The depth at which orjson stops. Python's parser, which streams arrays, stops at its recursion limit."""


def megabytes(limit: int) -> str:
    return f"{limit / 1e6:,.0f} MB"
