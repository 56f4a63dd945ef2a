"""Looks at the opening of a file, so that a wrong format or field is refused before any long work starts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ccaudit_core.errors import InputError
from ccaudit_core.readers.attachments import joined_with
from ccaudit_core.readers.batching import SKIP_ADVICE
from ccaudit_core.readers.fields import value_of
from ccaudit_core.readers.formats import (
    MARK_BYTES,
    Format,
    RecordFile,
    find_format,
    format_by_name,
    refuse_pointer,
)
from ccaudit_core.readers.layout import Layout, NoTextField, columns_to_inspect, expected_of, find_layout
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import DamagedFile, Fault, Record
from ccaudit_core.readers.responses import PAGE_FIELDS
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.readers.streams import BLOCK_BYTES, as_utf8, blocks_of, inflated, is_compressed
from ccaudit_core.runtime.progress import log

SAMPLE_RECORDS = 1000
SAMPLE_CHARACTERS = 900_000
TEXT_FILE_LOOK_BYTES = 4096
DESCRIPTION = re.compile(
    r"(.*/)?(meta(data)?|stats|statistics|index|manifest|config|info|summary)\.\w+", re.I
)
_RECORD_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_REVIEW_ITEM = re.compile(r"v\d+-[0-9a-f]{8}-(cluster-)?\d+")
_SEARCH_COLUMNS = {"id", "url", "before", "match", "after"}
_ROLE_WORDS = {
    "text": "text",
    "url": "URL",
    "captured": "capture date",
    "published": "publication date",
    "source": "source",
}


@dataclass(frozen=True)
class Inspection:
    format: Format
    layout: Layout = field(default_factory=Layout)
    in_use: Mapping[str, str] = field(default_factory=dict)
    """By role, the field that fills it in the opening records."""
    choices: Sequence[str] = ()
    """What the format left open, and was decided."""
    is_empty: bool = False
    is_compressed: bool = False
    is_own_output: bool = False
    """A review sheet or search results, which only quote a corpus."""


def inspect(stored: ListedFile, options: ReadOptions) -> Inspection | None:
    """None for a file of no format that we read."""
    return _look(stored, options)[0]


def opening_of(stored: ListedFile, options: ReadOptions) -> list[int]:
    """A hash of each of the first documents. A file that gives none is dealt with in its turn."""
    with suppress(DamagedFile, NoTextField):
        seen, sample = _look(stored, options)
        if seen and sample:
            return [hash(str(value_of(each, seen.layout.text_field))) for each in sample]
        if seen and not seen.is_empty and stored.size:
            with stored.for_a_look().open() as file:
                return [hash(next(inflated(blocks_of(file), stored.name), b"")[:BLOCK_BYTES])]
    return []


def _look(stored: ListedFile, options: ReadOptions) -> tuple[Inspection | None, list[Record]]:
    """Also gives the opening records."""
    stored = stored.for_a_look()
    is_txt = format_by_name(stored.name) is Format.TEXT
    kind = _kind_of_txt(stored, options) if is_txt else find_format(stored, options.encoding)
    if kind is None or kind is Format.TEXT:
        return Inspection(kind) if kind else None, []
    if kind in (Format.WET, Format.WARC):
        layout = Layout("text", options.named_fields, names=PAGE_FIELDS)
        return Inspection(kind, layout, {"text": "text", "url": "WARC-Target-URI"}), []
    try:
        return _look_at_records(stored, kind, options)
    except (NoTextField, DamagedFile):
        if is_txt and kind is Format.JSON:  # A page may start with a brace.
            return Inspection(Format.TEXT), []
        raise


def _kind_of_txt(stored: ListedFile, options: ReadOptions) -> Format | None:
    """Notepad saves JSON as .txt, and Excel tables. A folder may hold a million, so this reads little."""
    with stored.open() as file:
        refuse_pointer(head := file.read(TEXT_FILE_LOOK_BYTES), stored.name)
        with suppress(DamagedFile):  # Said when the file is read as a text.
            if is_compressed(head):
                file.seek(0)
                head = next(inflated(blocks_of(file), stored.name), b"")
            elif len(head) == TEXT_FILE_LOOK_BYTES and options.encoding:
                head += file.read(BLOCK_BYTES)
            return kind_of_text(head, stored, options)
    return Format.TEXT


def kind_of_text(head: bytes, stored: ListedFile, options: ReadOptions) -> Format | None:
    """What a .txt file that starts with these bytes holds."""
    if head.startswith((b"PAR1", b"WARC/", b"PK\x03\x04")):
        return find_format(stored, options.encoding)
    head = next(as_utf8(iter([head]), options.encoding, stored.name))[:TEXT_FILE_LOOK_BYTES]
    if _RECORD_START.match(head):
        return find_format(stored, options.encoding)
    cells = head.splitlines()[0].decode(errors="replace").split("\t") if head else []
    names = expected_of(options).among(cell.strip('"') for cell in cells) if len(cells) > 1 else set()
    return Format.TABLE if names - {"url", "timestamp"} else Format.TEXT


def _look_at_records(
    stored: ListedFile, kind: Format, options: ReadOptions
) -> tuple[Inspection, list[Record]]:
    choices: list[str] = []
    columns: list[str] = []

    def choose(found: Sequence[str]) -> list[str]:
        columns.extend(found)
        return columns_to_inspect(found, options)

    file = RecordFile(stored, kind, options.encoding, replace(expected_of(options), say=choices.append))
    sample: list[Record] = []
    size, has_faults = 0, False
    try:
        records = file.records(columns=choose)
        for count, (number, record) in enumerate(
            joined_with(records, file) if stored.attached else records, 1
        ):
            if not isinstance(record, Fault):
                sample.append(record)
                size += _characters(record)
            elif not options.skip_bad:
                raise InputError(record.at(file.place(number)) + SKIP_ADVICE)
            has_faults |= isinstance(record, Fault)
            if size > SAMPLE_CHARACTERS or count == SAMPLE_RECORDS:
                break
    except DamagedFile:
        if not sample:  # Otherwise the shard that meets the damage reports it.
            raise
    with stored.open() as opened:
        seen = Inspection(kind, choices=choices, is_compressed=is_compressed(opened.read(MARK_BYTES)))
    if not sample:
        layout = Layout(options.text_field or "text", options.named_fields)
        return replace(seen, layout=layout, is_empty=not has_faults), []
    first = sample[0]
    if first.keys() >= _SEARCH_COLUMNS or _REVIEW_ITEM.fullmatch(str(value_of(first, "item"))):
        seen = replace(seen, is_own_output=True)
    try:
        layout = find_layout(sample, options, stored.name, columns)
    except NoTextField as refusal:
        # In a folder, such a file is no part of the corpus.
        is_one_object = kind is Format.JSON and len(sample) == 1
        refusal.is_own_output = seen.is_own_output
        refusal.describes_corpus = (
            seen.is_own_output or is_one_object or bool(DESCRIPTION.fullmatch(stored.name))
        )
        raise
    in_use = fields_in_use([{**stored.folder_fields, **record} for record in sample], layout)
    return replace(seen, layout=layout, in_use=in_use), sample


def _characters(value: object, depth: int = 4) -> int:
    """Roughly. Chats and metadata hold their text some levels down."""
    if isinstance(value, dict | list) and depth:
        return sum(
            _characters(each, depth - 1) for each in (value.values() if isinstance(value, dict) else value)
        )
    return len(value) if isinstance(value, str | bytes) else 1


def fields_in_use(sample: Sequence[Record], layout: Layout) -> dict[str, str]:
    in_use = {"text": layout.text_field}
    for record in sample:
        in_use = {role: name for role, (_, name) in layout.metadata(record).items()} | in_use
    return in_use


def say_fields(in_use: Iterable[Mapping[str, str]]) -> None:
    """Says on the console which fields were taken for what."""
    by_file = [each for each in in_use if each]
    said = []
    for role, words in _ROLE_WORDS.items():
        files = [each for each in by_file if role in each and (role != "source" or "url" not in each)]
        if names := list(dict.fromkeys(each[role] for each in files)):
            said.append(f"{words} from {' or '.join(map(repr, names[:5]))}")
    if said:
        log.info("Reading %s.", ", ".join(said))
