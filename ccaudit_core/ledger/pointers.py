"""A pointers file: where each document lies in the crawl, its checksum and its labels, but none of its text.

The header holds the study. It is the first line of JSON Lines, and in the metadata of Parquet.
"""

import gzip

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import atomic_write
from ccaudit_core.ledger.reading import Ledger

POINTERS_TABLE = "pointers"
POINTERS_FORMAT, POINTERS_VERSION = "ccaudit-pointers", 1


def stored_pointers(ledger: Ledger) -> pa.Table:
    if POINTERS_TABLE not in ledger.tables:
        remedy = (
            "An earlier ccaudit collected it: run its collect command again with --overwrite."
            if "collection" in ledger.manifest
            else "Only a corpus that ccaudit collect made has them."
        )
        raise InputError(f"{ledger.folder} holds no pointers into a crawl. {remedy}")
    batches = [batch for file in ledger.tables[POINTERS_TABLE] for batch in file.batches()]
    if not batches:
        raise InputError(f"{ledger.folder}: the study has no documents. Run collect with its corpus track.")
    return pa.Table.from_batches(batches)


def write_pointers(ledger: Ledger, pointers: pa.Table, out: UPath) -> None:
    collection = ledger.manifest["collection"]
    header = {
        "format": POINTERS_FORMAT,
        "version": POINTERS_VERSION,
        "documents": len(pointers),
        "common_crawl": collection["common_crawl"],
        "libraries": ledger.manifest["settings"]["libraries"],
        "study": collection["study"],
    }
    name = out.name.lower()
    with atomic_write(out) as file:
        if name.endswith(".parquet"):
            labelled = pointers.replace_schema_metadata({POINTERS_FORMAT: orjson.dumps(header)})
            pq.write_table(labelled, file, compression="zstd")
        else:
            lines = b"".join(orjson.dumps(row) + b"\n" for row in (header, *pointers.to_pylist()))
            file.write(gzip.compress(lines, mtime=0) if name.endswith(".gz") else lines)
