"""python -m benchmarks.remote --corpus PATH: the bytes that a datasheet fetches from a loopback Hub."""

import os
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Annotated

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import typer
from isal import igzip
from typer import Option

from benchmarks.timing import Cost, run
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.shards import ReadLog, ReadOptions
from tests.support.hub import Hub, serving_hub

FILES = 500
ONE_FILE_BYTES = 55_000_000  # Of text, which is about 20 MB compressed.
Records = list[dict[str, str | None]]


def pieces(corpus: str, size: float) -> Iterator[Records]:
    """The corpus's documents in lists of this many bytes of text, over and over."""
    records: Records = []
    held = 0
    for shard in cycle(open_corpus(corpus, ReadOptions(), 1, True).shards):
        for documents in shard.read(ReadLog()):
            for text, url in zip(documents.text, documents.url, strict=True):
                records.append({"text": text, "url": url})
                if (held := held + len(text)) >= size:
                    yield records
                    records, held = [], 0


def write(path: Path, records: Records) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path, row_group_size=1000, compression="zstd")
    else:
        lines = b"".join(orjson.dumps(record) + b"\n" for record in records)
        path.write_bytes(igzip.compress(lines) if path.suffix == ".gz" else lines)


def datasheet(folder: Path, corpus: object, *options: object) -> Cost:
    """With no partial results. What all corpora share stays in the cache, as in the other contests."""
    with tempfile.TemporaryDirectory() as own:
        places = "--corpus", corpus, f"--out={own}/out", f"--work={own}/work"
        return run("ccaudit", "datasheet", *places, *options, cache=folder / "cache")


def measure(hub: Hub, work: str, pattern: str, *options: object) -> None:
    """Prints a row for a datasheet of the files that match."""
    stored = sum(file.stat().st_size for file in (hub.root / "bench").glob(pattern))
    before, cost = hub.bytes_sent, datasheet(hub.root, f"hf://datasets/bench/{pattern}", *options)
    print(f"| {work} | {(hub.bytes_sent - before) / stored:.1%} | {cost.cpu_seconds:.1f} |", flush=True)


def main(
    corpus: Annotated[str, Option(help="Any corpus that ccaudit reads. It is repeated as needed.")],
    one_file: Annotated[bool, Option(help="Read one file of each format with eight workers.")] = True,
    gigabytes: Annotated[float, Option(help=f"Of text, in {FILES} files, for --read; 0 skips it.")] = 5,
    tenth: Annotated[bool, Option(help="Hold --read against a tenth of the files, to save time.")] = False,
) -> None:
    print("| Work | Bytes fetched, of those stored | CPU seconds |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, serving_hub(Path(folder)) as hub:
        os.environ["HF_ENDPOINT"] = hub.url
        write(hub.root / "first.jsonl", next(pieces(corpus, 1e6)))
        datasheet(hub.root, hub.root / "first.jsonl", "--workers", 1)
        for ending in ("jsonl.gz", "jsonl", "parquet") if one_file else ():
            write(hub.root / "bench" / ending / f"all.{ending}", next(pieces(corpus, ONE_FILE_BYTES)))
            measure(hub, f"One {ending} file", f"{ending}/*", "--workers", 8, "--section", "sources")
        if gigabytes:
            for number, records in zip(range(FILES), pieces(corpus, gigabytes * 1e9 / FILES), strict=False):
                write(hub.root / "bench" / "many" / f"{number:03}.jsonl.gz", records)
            measure(hub, f"`--read 2%` of {gigabytes:g} GB", "many/*", "--workers", 1, "--read", "2%")
            pattern, size = ("many/0[0-4]*", gigabytes / 10) if tenth else ("many/*", gigabytes)
            measure(hub, f"All of {size:g} GB", pattern, "--workers", 1)


typer.run(main)
