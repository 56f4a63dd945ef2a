"""Opens any corpus that we did not build, in place."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.data_sets import names_hub_data_set, open_hub_data_set, open_rows
from ccaudit_core.readers.discovery import FileListing, ListedFile, list_files
from ccaudit_core.readers.fields import unknown_field
from ccaudit_core.readers.file_shards import UnreadableShard
from ccaudit_core.readers.formats import SUFFIXES, Format, find_format, format_by_name
from ccaudit_core.readers.inspection import Inspection, inspect, starts_with_header
from ccaudit_core.readers.layout import NoTextField
from ccaudit_core.readers.records import DamagedFile
from ccaudit_core.readers.remote import reaching
from ccaudit_core.readers.shards import Corpus, InputFile, ReadOptions, Shard
from ccaudit_core.readers.splitting import file_shards, text_shards
from ccaudit_core.readers.streams import COMPRESSED_SUFFIXES, is_utf8
from ccaudit_core.runtime.progress import log

_FORMATS = "JSON Lines, JSON, Parquet, CSV, TSV, WET, WARC or .txt"
# In a folder, such a file describes the corpus, unless it turns out to hold documents.
_DESCRIPTION = re.compile(
    r"(.*/)?(meta(data)?|stats|statistics|index|manifest|config|info|summary)\.\w+", re.I
)


def open_corpus(source: Any, options: ReadOptions, workers: int, offline: bool = False) -> Corpus:
    """`source` is a file, folder, glob or address, or a `Dataset`, `IterableDataset` or DataFrame."""
    if names_hub_data_set(source):
        return open_hub_data_set(source, options, workers, offline)
    if not isinstance(source, str | os.PathLike | UPath):
        return open_rows(source, options, workers)
    is_utf8(options.encoding)  # Refuses an unknown name.
    with reaching(source, offline):
        return _open_files(source, options, workers)


def _open_files(source: PathLike, options: ReadOptions, workers: int) -> Corpus:
    listing = list_files(source)
    contents = _Contents(listing, options, ignored=list(listing.ignored))
    for stored in listing.files:
        contents.add(stored)
    contents.set_aside_notes()
    contents.check(str(source))
    if ignored := sorted(contents.ignored):
        log.info("Not read as documents: %s", _some(ignored))
    total = sum(stored.size for stored, _ in contents.inspected)
    shards: list[Shard] = [*contents.unreadable, *text_shards(contents.texts, options, workers)]
    for stored, seen in contents.inspected:
        shards += file_shards(stored, seen, options, workers, total)
    location = locate(source)
    canonical = location.resolve() if isinstance(location, Path) else location
    name = _title(listing.root.resolve().name if listing.root.name == ".." else listing.root.name)
    return Corpus(name, str(canonical), shards, contents.input_files(), ignored, contents.fields())


def _some(names: list[str]) -> str:
    """Quoted, since a file's name may hold terminal escapes."""
    return ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def _title(name: str) -> str:
    while (suffix := Path(name).suffix).lower() in (*SUFFIXES, *COMPRESSED_SUFFIXES):
        name = name.removesuffix(suffix)
    return name or "corpus"


@dataclass
class _Contents:
    """Each listed file, by what it turns out to be."""

    listing: FileListing
    options: ReadOptions
    ignored: list[str]
    inspected: list[tuple[ListedFile, Inspection]] = field(default_factory=list)
    texts: list[ListedFile] = field(default_factory=list)
    unreadable: list[UnreadableShard] = field(default_factory=list)

    def add(self, stored: ListedFile) -> None:
        alone, named = self.listing.is_one_file, format_by_name(stored.name)
        kind = named
        try:
            if alone or named is not Format.TEXT:
                kind = find_format(stored.path, self.options.encoding, stored.name)
            if kind is None:
                self.ignored.append(stored.name)
            elif kind is Format.TEXT:
                self._add_text(stored)
            elif (seen := inspect(stored, kind, self.options)).is_empty:
                self.unreadable.append(UnreadableShard(stored, "file with no records"))
            else:
                self.inspected.append((stored, seen))
        except NoTextField as refusal:
            describes = _DESCRIPTION.fullmatch(stored.name) or (kind is Format.JSON and refusal.records == 1)
            if alone or not describes:
                raise
            self.ignored.append(stored.name)
        except DamagedFile as damage:
            if not (alone or named or stored.name.lower().endswith(COMPRESSED_SUFFIXES)):
                self.ignored.append(stored.name)
            elif self.options.skip_bad and not alone:
                self.unreadable.append(UnreadableShard(stored, f"{damage.fault.what}, file skipped"))
            else:
                raise

    def _add_text(self, stored: ListedFile) -> None:
        """Excel saves tab-separated tables as .txt."""
        if self.listing.is_one_file and starts_with_header(stored, self.options):
            self.inspected.append((stored, inspect(stored, Format.TABLE, self.options)))
        else:
            self.texts.append(stored)

    def set_aside_notes(self) -> None:
        """Markdown is a corpus only where there is nothing else."""
        notes = [stored for stored in self.texts if stored.name.lower().endswith(".md")]
        if self.inspected:
            self.ignored += [stored.name for stored in notes]
            self.texts = [stored for stored in self.texts if not stored.name.lower().endswith(".md")]

    def check(self, source: str) -> None:
        if not self.inspected and not any(stored.size for stored in self.texts):
            passed = f" Passed over: {_some(sorted(self.ignored))}." if self.ignored else ""
            raise InputError(f"{source}: no documents found. Give {_FORMATS} files that hold some.{passed}")
        named = self.options.url_field
        if named and not any(seen.url_field for _, seen in self.inspected):
            raise unknown_field(source, named, self.fields(), "--url-field")

    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for _, seen in self.inspected for name in seen.fields))

    def input_files(self) -> list[InputFile]:
        files = [
            *(InputFile(stored.name, stored.size, Format.TEXT.value) for stored in self.texts),
            *(InputFile(each.stored.name, each.stored.size, "no records") for each in self.unreadable),
            *(
                InputFile(
                    stored.name, stored.size, seen.file.format.value, seen.layout.text_field, seen.url_field
                )
                for stored, seen in self.inspected
            ),
        ]
        return sorted(files, key=lambda file: file.name)
