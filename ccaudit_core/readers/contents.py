"""Makes a corpus of listed files: decides what each is, says what was chosen, and cuts them into shards."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from rich.filesize import decimal

from ccaudit_core.errors import InputError
from ccaudit_core.readers import splitting
from ccaudit_core.readers.attachments import with_attachments
from ccaudit_core.readers.discovery import FileListing
from ccaudit_core.readers.drawing import DrawnPart
from ccaudit_core.readers.file_shards import NO_RECORDS, FileShard, UnreadableShard
from ccaudit_core.readers.folder_fields import with_folder_fields
from ccaudit_core.readers.formats import Format, format_by_name, is_named_as_data
from ccaudit_core.readers.inspection import DESCRIPTION, Inspection, inspect, say_fields
from ccaudit_core.readers.layout import NoTextField
from ccaudit_core.readers.leftovers import UNPROVEN, without_leftovers
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import WHOLE, DamagedFile, Part
from ccaudit_core.readers.shards import Corpus, InputFile, ReadOptions, Shard
from ccaudit_core.readers.side_files import may_hold_documents
from ccaudit_core.runtime.progress import log

# So many files of each kind are looked at before the work starts; the others, by the worker that reads them.
FILES_INSPECTED, REMOTE_FILES_INSPECTED = 200, 1
_FORMATS = "JSON Lines, JSON, Parquet, CSV, TSV, WET, WARC or .txt"

Pieces = dict[str, dict[str, Part]]
"""For each drawn file, its drawn parts by their names."""


def open_listing(listing: FileListing, source: str, options: ReadOptions, workers: int) -> Corpus:
    files, strays = with_attachments(listing.files)
    files, leftovers = without_leftovers(files, options)
    files = with_folder_fields(files)
    drawn, pieces = _draw(files, options)
    if drawn:
        files = [file for file in files if file.name in pieces]
    ignored = [*listing.ignored, *(file.name for file in strays)]
    contents = _Contents(
        options, workers, sum(file.size for file in files), listing.is_one_file, bool(drawn), ignored
    )
    for stored in files:
        contents.add(stored)
    contents.set_aside_notes()
    contents.check(source)
    contents.say()
    doubtful = contents.doubtful()
    for why, names in leftovers.items():
        doubtful += names if why in UNPROVEN else []
        log.info("Not read, as %s: %s", why, some_names(names))
        ignored += names
    shards = contents.shards(pieces)
    return Corpus(
        listing.title,
        listing.location,
        shards,
        contents.input_files(),
        sorted(ignored),
        contents.fields(),
        drawn,
        doubtful=sorted(doubtful),
    )


def _draw(files: Sequence[ListedFile], options: ReadOptions) -> tuple[DrawnPart | None, Pieces]:
    if not options.read:
        return None, {}
    # Few files may be opened yet, so their names must tell which hold documents.
    files = [file for file in files if format_by_name(file.name)] or files
    cut = splitting.pieces_to_draw(files)
    sizes = {file.name: file.size for file in files}
    pieces: Pieces = defaultdict(dict)
    if drawn := DrawnPart.of(options.read, sizes, options.seed, "part of a file" if cut else "file", cut):
        for name, unit in drawn.drawn.items():
            pieces[unit.file][name] = unit.part
        size = decimal(sum(unit.size for unit in drawn.drawn.values()))
        log.info("--read %s draws %s, or %.3g%% of the corpus.", options.read, size, 100 * drawn.share)
    else:
        log.info("--read %s leaves nothing out: a compressed or small file is drawn whole.", options.read)
    return drawn, pieces


def some_names(names: Sequence[str]) -> str:
    """Quoted, since a file's name may hold terminal escapes."""
    return ", ".join(map(repr, sorted(names)[:5])) + (
        f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    )


@dataclass
class _Contents:
    """Each listed file, by what it turns out to be."""

    options: ReadOptions
    workers: int
    total_bytes: int
    is_one_file: bool
    is_drawn: bool
    ignored: list[str]
    inspected: list[tuple[ListedFile, Inspection]] = field(default_factory=list)
    not_inspected: list[tuple[ListedFile, Inspection]] = field(default_factory=list)
    """Each with what was seen in the last file of its kind."""
    texts: list[ListedFile] = field(default_factory=list)
    unreadable: list[UnreadableShard] = field(default_factory=list)
    _without_documents: set[str] = field(default_factory=set)
    """Those of `ignored` that a look showed to hold none."""
    _last_of_kind: dict[str, Inspection | None] = field(default_factory=dict)
    _looks: Counter[str] = field(default_factory=Counter)

    def add(self, stored: ListedFile) -> None:
        if not stored.size:
            self._without_documents.add(stored.name)
        kind = format_by_name(stored.name) or PurePosixPath(stored.name).suffix
        if not self._must_look(stored, kind):
            if (like := self._last_of_kind[kind]) is None:
                self.ignored.append(stored.name)
            elif like.format is Format.TEXT:
                self.texts.append(stored)
            else:
                self.not_inspected.append((stored, like))
            return
        try:
            self._add_seen(stored, kind, inspect(stored, self.options))
        except NoTextField as refusal:
            if self.is_one_file:
                raise
            if not refusal.describes_corpus:
                raise InputError(
                    f"{refusal} If it is no part of the corpus, name the rest with a glob."
                ) from None
            if refusal.is_own_output:
                self._without_documents.add(stored.name)
            self.ignored.append(stored.name)
        except DamagedFile as damage:
            if not (self.is_one_file or is_named_as_data(stored.name)):
                self._add_seen(stored, kind, None)
            elif self.options.skip_bad and not self.is_one_file:
                self.unreadable.append(UnreadableShard(stored, f"{damage.fault.what}, file skipped"))
            else:
                raise

    def _must_look(self, stored: ListedFile, kind: str) -> bool:
        if self._looks[kind] < (REMOTE_FILES_INSPECTED if stored.origin else FILES_INSPECTED):
            return True
        if DESCRIPTION.fullmatch(stored.name):
            return True
        if (like := self._last_of_kind[kind]) is None:  # One remote image speaks for all with its ending.
            return not (stored.origin and kind)
        if like.format is Format.TEXT:
            return not stored.origin
        # How a large file is cut depends on what it is.
        return self._shares(stored) > 1 or (not stored.origin and stored.size > splitting.SHARD_BYTES)

    def _shares(self, stored: ListedFile) -> int:
        return 1 if self.is_drawn else splitting.worker_shares(stored, self.workers, self.total_bytes)

    def _add_seen(self, stored: ListedFile, kind: str, seen: Inspection | None) -> None:
        if seen and seen.is_empty:
            self.unreadable.append(UnreadableShard(stored, NO_RECORDS))
            return
        if seen and seen.is_own_output and not self.is_one_file:
            self._without_documents.add(stored.name)
            self.ignored.append(stored.name)
            return
        self._looks[kind] += 1
        self._last_of_kind[kind] = seen
        if seen is None:
            self.ignored.append(stored.name)
        elif seen.format is Format.TEXT:
            self.texts.append(stored)
        else:
            self.inspected.append((stored, seen))

    def set_aside_notes(self) -> None:
        """Markdown is a corpus only where there is nothing else."""
        notes = [stored for stored in self.texts if stored.name.lower().endswith(".md")]
        if self.inspected:
            self.ignored += [stored.name for stored in notes]
            self.texts = [stored for stored in self.texts if not stored.name.lower().endswith(".md")]

    def check(self, source: str) -> None:
        if not self.inspected and not any(stored.size for stored in self.texts):
            passed = f" Passed over: {some_names(self.ignored)}." if self.ignored else ""
            raise InputError(f"{source}: no documents found. Give {_FORMATS} files that hold some.{passed}")

    def say(self) -> None:
        say_fields(seen.in_use for _, seen in self.inspected)
        choices = defaultdict(list)
        for stored, seen in self.inspected:
            for choice in seen.choices:
                choices[choice].append(stored.name)
        if self.inspected and self.texts:
            choices["each is read as one document"] = [stored.name for stored in self.texts]
        if attached := [
            each.name for stored, _ in self.inspected + self.not_inspected for each in stored.attached
        ]:
            choices["read as fields of the documents, row by row"] = attached
        for choice, names in choices.items():
            log.info("%s: %s.", some_names(names), choice)
        if self.ignored:
            log.info("Not read as documents: %s", some_names(self.ignored))

    def shards(self, drawn: Pieces) -> list[Shard]:
        shards: list[Shard] = [
            *self.unreadable,
            *splitting.text_shards(self.texts, self.options, self.workers),
        ]
        files = [(stored, seen, None) for stored, seen in self.inspected]
        others = [(stored, None, like.layout.text_field) for stored, like in self.not_inspected]
        for stored, seen, usual in sorted([*files, *others], key=lambda each: each[0].name):
            if drawn:
                parts = [(part, None if part == WHOLE else unit) for unit, part in drawn[stored.name].items()]
            else:
                cut = (
                    splitting.parts_of(stored, seen, self.options, self._shares(stored)) if seen else [WHOLE]
                )
                parts = [(part, None) for part in cut]
            shards += [FileShard(stored, self.options, part, unit, seen, usual) for part, unit in parts]
        return shards

    def doubtful(self) -> list[str]:
        return [
            name for name in self.ignored if may_hold_documents(name) and name not in self._without_documents
        ]

    def fields(self) -> list[str]:
        files = [*self.texts, *(stored for stored, _ in self.inspected + self.not_inspected)]
        own = (name for _, seen in self.inspected for name in seen.layout.names)
        return list(dict.fromkeys([*own, *(name for stored in files for name in stored.folder_fields)]))

    def input_files(self) -> list[InputFile]:
        files = [
            *(InputFile(stored.name, stored.size, Format.TEXT.value) for stored in self.texts),
            *(InputFile(each.stored.name, each.stored.size, "no records") for each in self.unreadable),
            *(
                InputFile(
                    stored.name,
                    stored.size,
                    seen.format.value,
                    seen.layout.text_field,
                    seen.in_use.get("url"),
                )
                for stored, seen in self.inspected + self.not_inspected
            ),
        ]
        return sorted(files, key=lambda file: file.name)
