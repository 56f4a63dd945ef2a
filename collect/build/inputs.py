"""The inputs of a build: their shards, each keyed by its content, and what the manifest says of each file."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import key_of, sha256_of
from ccaudit_core.ledger.files import StoredFile, finished
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.file_shards import FileShard, TextFilesShard
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.remote import corpus_folder
from ccaudit_core.readers.remote_files import WebOrigin
from ccaudit_core.readers.selection import whole_of
from ccaudit_core.readers.shards import Corpus, ReadOptions, Shard
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text.documents import Documents

# Inputs are cut as if for this many workers, whatever their real number, so that the same shards come out on
# any machine and a stopped run can go on with fewer. Each cut of a compressed file inflates it once more.
MIN_SHARDS = 4
_CRAWL = re.compile(r"CC-MAIN-\d{4}-\d{2}(?!\d)")


@dataclass(frozen=True)
class InputShard:
    shard: Shard
    key: str
    """Changes with the content, the way of reading it or a library; not when a file is moved or touched."""
    crawl: str | None
    """Where the file's path names one."""
    skip_bad: bool

    def finished(self, folder: UPath, path: str) -> StoredFile | None:
        """What an earlier run made of this shard, unless it may have skipped what this run must refuse."""
        stored = finished(folder, path)
        return stored if stored and (self.skip_bad or not stored.notes["skip_bad"]) else None

    def columns(self, pages: Documents) -> dict[str, Any]:
        """The ledger's columns that follow from where the pages were found."""
        return {
            "crawl": [self.crawl] * len(pages),
            "published_source": ["stated" if date else None for date in pages.published],
        }


@dataclass(frozen=True)
class Inputs:
    sources: list[InputShard]
    files: list[dict[str, Any]]
    ignored: list[str]


def open_inputs(inputs: Sequence[Any], options: ReadOptions, execution: Execution) -> Inputs:
    if not inputs:
        raise InputError("No input was given. Name a WET, WARC or corpus file, a folder or a glob.")
    corpora = [
        _open(each, options, math.ceil(MIN_SHARDS / len(inputs)), execution.offline) for each in inputs
    ]
    files = [{file.name: file for shard in corpus.shards for file in _files_of(shard)} for corpus in corpora]
    stored = [file for by_name in files for file in by_name.values()]
    for path, times in Counter(file.path.resolve() for file in stored).most_common(1):
        if times > 1:
            raise InputError(f"{path} is among the inputs {times} times. Give each file once.")
    # A file on the Hub or the web would be fetched once more for its checksum, so its version stands in.
    versions = {file.path: key_of(file.version) for file in stored if isinstance(file.origin, WebOrigin)}
    summed = [file for file in stored if file.path not in versions]
    paths, sizes = [file.path for file in summed], [file.size for file in summed]
    checksums = dict(zip(paths, execution.run(sha256_of, paths, "Checking inputs", sizes), strict=True))

    identities: dict[UPath, dict[str, str | None]] = {path: {"sha256": checksums[path]} for path in paths}
    identities |= {path: {"sha256": None, "fingerprint": version} for path, version in versions.items()}

    described = [
        asdict(file)
        | (identities[by_name[file.name].path] if by_name else _fingerprint(corpus))
        | {"encoding": options.encoding}
        for corpus, by_name in zip(corpora, files, strict=True)
        for file in corpus.files
    ]
    ignored = [name for corpus in corpora for name in corpus.ignored]
    return Inputs(list(_sources(corpora, checksums | versions, options)), described, ignored)


def _fingerprint(corpus: Corpus) -> dict[str, str | None]:
    """A data set or DataFrame has no file to take a checksum of, but a change must still be noticed."""
    return {"sha256": None, "fingerprint": key_of([shard.key for shard in corpus.shards])}


def _sources(
    corpora: Sequence[Corpus], checksums: Mapping[UPath, str], options: ReadOptions
) -> Iterator[InputShard]:
    method = (options.text_field, options.named_fields, options.encoding, library_versions())
    seen: Counter[str] = Counter()
    for corpus in corpora:
        contents = [
            key_of([(file.name, checksums[file.path]) for file in _files_of(shard)] or shard.key)
            for shard in corpus.shards
        ]
        cuts = Counter(contents)
        for shard, content in zip(corpus.shards, contents, strict=True):
            crawl = _crawl_of(shard)
            cut = key_of(
                content, cuts[content], type(shard).__name__, crawl, method, getattr(shard, "conditions", ())
            )
            # The count tells apart the cuts of one file, and copies of it in other folders.
            seen[cut] += 1
            yield InputShard(shard, key_of(cut, seen[cut]), crawl, options.skip_bad)


def _open(source: Any, options: ReadOptions, shards: int, offline: bool) -> Corpus:
    if corpus_folder(source, offline):
        raise InputError(f"{source} was written by ccaudit. Give its inputs, or a ccaudit export of it.")
    return open_corpus(source, options, shards, offline)


def _files_of(shard: Shard) -> Sequence[ListedFile]:
    shard = whole_of(shard)
    if isinstance(shard, FileShard):
        return [shard.stored, *shard.stored.attached]
    return shard.files if isinstance(shard, TextFilesShard) else ()


def _crawl_of(shard: Shard) -> str | None:
    shard = whole_of(shard)
    names = _CRAWL.findall(str(shard.stored.path)) if isinstance(shard, FileShard) else []
    return names[-1] if names else None
