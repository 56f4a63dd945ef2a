"""Prepares each contest's input once, in a form that both sides read."""

import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path

from isal import igzip

from benchmarks.timing import run
from ccaudit_audit.measures.included.contamination.choice import choose_benchmarks
from ccaudit_collect.stages.scan import scan
from ccaudit_collect.study.reading import load_study
from ccaudit_core.filters.blocklist import choose_blocklist
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.shards import ReadLog, ReadOptions
from ccaudit_core.readers.warc import WarcRecord, read_warc
from ccaudit_core.text.words import plain_words

EXAMPLES = 100_000
TINY_FILES = 512


class NoInput(Exception):
    """Names the option that a contest needs."""


@dataclass(frozen=True)
class Sized:
    path: Path
    megabytes: float
    """Of text."""


@dataclass(frozen=True)
class Inputs:
    folder: Path
    corpus: str
    slice_megabytes: float
    real: tuple[str, ...]
    wet: tuple[Path, ...]
    wet_megabytes: float
    mirror: Path | None
    html: Path | None
    growth: tuple[str, ...]
    small: str | None
    baseline: Path | None

    def _as_json_lines(self, name: str, sources: Iterable[str], most_bytes: float = float("inf")) -> Sized:
        shards = (shard for each in sources for shard in open_corpus(each, ReadOptions(), 1, True).shards)
        batches = (documents for shard in shards for documents in shard.read(ReadLog()))
        written = 0
        with (self.folder / name).open("w", encoding="utf-8") as file:
            for text, url in (pair for each in batches for pair in zip(each.text, each.url, strict=True)):
                address = url if url and "://" in url else f"https://{url or 'example.org'}"
                file.write(json.dumps({"text": text, "url": address}, ensure_ascii=False) + "\n")
                if (written := written + len(text.encode())) >= most_bytes:
                    break
        return Sized(self.folder / name, written / 1e6)

    @cached_property
    def whole(self) -> Sized:
        return self._as_json_lines("whole.jsonl", [self.corpus])

    @cached_property
    def one_gzip_file(self) -> Path:
        with self.whole.path.open("rb") as plain, igzip.open(self.folder / "whole.jsonl.gz", "wb") as packed:
            shutil.copyfileobj(plain, packed)
        return self.folder / "whole.jsonl.gz"

    @cached_property
    def slice(self) -> Sized:
        return self._as_json_lines("slice.jsonl", [self.corpus], self.slice_megabytes * 1e6)

    @cached_property
    def tiny_files(self) -> tuple[Path, Path]:
        """A folder of one-page files, and one file of the same pages."""
        lines = self._as_json_lines("opening.jsonl", [self.corpus], 10e6).path.read_bytes().splitlines(True)
        (folder := self.folder / "tiny").mkdir()
        for number, line in enumerate(lines[:TINY_FILES]):
            (folder / f"{number}.jsonl").write_bytes(line)
        (self.folder / "one.jsonl").write_bytes(b"".join(lines[:TINY_FILES]))
        return folder, self.folder / "one.jsonl"

    @cached_property
    def warm_cache(self) -> Path:
        """As on a machine that has written a datasheet before: all is there but partial results."""
        cache, places = (
            self.folder / "cache",
            (f"--{name}={self.folder / 'first'}" for name in ("out", "work")),
        )
        run("ccaudit", "datasheet", "--corpus", self.tiny_files[1], "--workers=1", *places, cache=cache)
        return cache

    @cached_property
    def real_pages(self) -> Sized:
        if not self.real:
            raise NoInput("--real")
        return self._as_json_lines("real.jsonl", self.real)

    @cached_property
    def blocklist(self) -> str:
        return str(choose_blocklist(None, offline=False).path)

    @cached_property
    def examples(self) -> Path:
        fields, _ = choose_benchmarks((), offline=False)
        questions = (item.question for field in fields for item in field.items())
        texts = list(filter(plain_words, questions))[:EXAMPLES]
        # Treebank's brackets and split words are no part of the peer's method, so neither side gets them.
        lines = (json.dumps({"text": " ".join(plain_words(text))}) + "\n" for text in texts)
        (self.folder / "examples.jsonl").write_text("".join(lines), encoding="utf-8")
        return self.folder / "examples.jsonl"

    def _records_without_hits(self) -> Iterator[WarcRecord]:
        study = load_study(None)
        for path in self.wet:
            content = path.read_bytes()
            with_hits = {row["url"] for row in scan([content], path.name, study, {}) if row["hits"]}
            records = read_warc([content], path.name)
            yield from (each for each in records if each.type == "conversion" and each.url not in with_hits)

    @cached_property
    def crawl(self) -> tuple[Path, str, list[Path]]:
        """A copy of the mirror whose last crawl is padded with repeated real records, and that crawl's files.

        The scan remembers nothing from one record to the next, so repeats do not flatter it.
        """
        if not (self.wet and self.mirror):
            raise NoInput("--wet and --mirror")
        copy = shutil.copytree(self.mirror, self.folder / "mirror", copy_function=shutil.copyfile)
        crawl = max((copy / "crawl-data").iterdir())
        files, padding = sorted(crawl.rglob("*.wet.gz")), cycle(list(self._records_without_hits()))
        for number, path in enumerate(files):
            with path.open("ab") as file:
                room = self.wet_megabytes * 1e6 / len(files)
                while room > 0:
                    record = next(padding)
                    own_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{number} {room}").urn
                    head = record.head.replace(
                        (record.header("WARC-Record-ID") or "").encode(), f"<{own_id}>".encode()
                    )
                    file.write(igzip.compress(head.rstrip() + b"\r\n\r\n" + record.body + b"\r\n\r\n"))
                    room -= len(record.body)
        return copy, crawl.name.split("-")[2], files
