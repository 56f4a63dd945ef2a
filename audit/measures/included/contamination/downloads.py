"""Fetches known benchmarks from their makers, and writes them as JSON Lines."""

import gzip
import io
import json
import shutil
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from ccaudit_core.errors import Unavailable
from ccaudit_core.files.scratch import temporary_folder
from ccaudit_core.files.storage import locate, sha256_of
from ccaudit_core.net.checks import Question
from ccaudit_core.net.downloads import download, hub_address
from ccaudit_core.readers.hub import HubAddress, HubRepository
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.remote_files import LONGEST_WAIT_SECONDS, RateLimited, Server
from ccaudit_core.readers.user_files import read_records

LAMA_ARCHIVE = "https://dl.fbaipublicfiles.com/LAMA/data.zip"
# The archive holds templates only for T-REx. These are from LAMA's own experiment script.
GOOGLE_RE_TEMPLATES = {
    "place_of_birth_test": "[X] was born in [Y] .",
    "date_of_birth_test": "[X] (born [Y]).",
    "place_of_death_test": "[X] died in [Y] .",
}
_BLOCK_BYTES = 8 << 20
_limited_until: dict[str, float] = {}


def _write(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def _table_rows(file: ListedFile) -> Iterator[Record]:
    with temporary_folder() as folder:
        copy = folder / PurePosixPath(file.name).name
        with file.open() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target, _BLOCK_BYTES)
        return map(_for_matching, read_records(copy))


def _for_matching(row: Record) -> dict[str, Any]:
    """Leaves out XSum's articles, which are large and not searched for."""
    if "endings" in row:  # HellaSwag
        item = {"ctx": row["ctx"], "endings": row["endings"], "label": int(row["label"])}
        return item | {"text": f"{row['ctx']} {row['endings'][item['label']]}"}
    return {name: value for name, value in row.items() if name != "document"}


def tifu_summaries(field: str, key: str, file: ListedFile) -> Iterator[Record]:
    """Each post's `key`, as `field`. The published counts leave out posts with no body or no summary."""
    with file.open(to_the_end=True) as source, gzip.open(source) as lines:
        for post in map(json.loads, lines):
            if post["selftext_without_tldr"].strip() and (summary := (post.get(key) or "").strip()):
                yield {field: summary}


def wikibio_biographies(file: ListedFile) -> Iterator[Record]:
    """Fetches only the test split's sentences, one a line, and how many of them each biography has."""
    with file.open() as source, zipfile.ZipFile(source) as archive:
        lengths = archive.read("wikipedia-biography-dataset/test/test.nb").split()
        sentences = io.BytesIO(archive.read("wikipedia-biography-dataset/test/test.sent"))
    for length in lengths:
        yield {"target_text": b"".join(islice(sentences, int(length))).decode()}


@dataclass(frozen=True)
class FromHub:
    dataset: str
    files: str
    """A path or glob on the main branch."""
    read: Callable[[ListedFile], Iterable[Record]] = _table_rows

    def __call__(self, path: Path) -> str:
        with _minding_the_limit():
            commit, files = self.listing()
            _write((row for file in files for row in self.read(file)), path)
        return commit

    def listing(self) -> tuple[str, list[ListedFile]]:
        """The commit, and the files at that commit."""
        address = HubAddress(self.dataset, self.dataset, None, self.files, None, None)
        server = Server(hub_address().rstrip("/"), offline=False, is_hub=True, waits_for_limit=False)
        repository = HubRepository(address, server)
        if not (files := repository.files(self.files)):
            raise Unavailable(f"{self.dataset} no longer has {self.files}")
        return repository.commit, files


@contextmanager
def _minding_the_limit() -> Iterator[None]:
    """After one refusal, twenty more benchmarks would only prolong it."""
    limited = Unavailable("the Hub has had too many requests from here (setting HF_TOKEN raises its limit)")
    if time.monotonic() < _limited_until.get(hub_address(), 0):
        raise limited
    try:
        yield
    except RateLimited:
        _limited_until[hub_address()] = time.monotonic() + LONGEST_WAIT_SECONDS
        raise limited from None


@dataclass(frozen=True)
class FromLama:
    part: str
    """`TREx` or `Google_RE`."""
    url: str = LAMA_ARCHIVE

    def __call__(self, path: Path) -> str:
        revision, sentences = _lama_sentences(self.url)
        _write(({"text": text} for text in sentences[self.part]), path)
        return revision


@cache
def _lama_sentences(url: str) -> tuple[str, dict[str, list[str]]]:
    """The archive's checksum and the filled templates of both parts, from one download."""
    with temporary_folder() as folder:
        download(url, file := folder / "lama.zip", offline=False)
        with zipfile.ZipFile(file) as archive:
            parts = {part: list(_filled_templates(archive, part)) for part in ("TREx", "Google_RE")}
        return f"sha256:{sha256_of(locate(file))}", parts


def _filled_templates(archive: zipfile.ZipFile, part: str) -> Iterator[str]:
    def records(name: str) -> list[dict[str, str]]:
        return [json.loads(line) for line in archive.read(name).splitlines() if line.strip()]

    templates = {each["relation"]: each["template"] for each in records("data/relations.jsonl")}
    for relation, template in sorted((templates | GOOGLE_RE_TEMPLATES).items()):
        if (name := f"data/{part}/{relation}.jsonl") in archive.namelist():
            for fact in records(name):
                yield template.replace("[X]", fact["sub_label"]).replace("[Y]", fact["obj_label"])


def hub_question() -> Question:
    """For `ccaudit resources --check`."""

    def ask() -> str:
        commit, files = FromHub("openai/gsm8k", "main/test-*").listing()
        with files[0].open() as file:
            file.read(1)
        return f"openai/gsm8k is listed at commit {commit[:7]}, and its file can be read"

    return Question("Hugging Face Hub", hub_address(), ask)
