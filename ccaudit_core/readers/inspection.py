"""Looks at the opening of a file, so that a wrong format or field is refused before any long work starts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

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
    is_named_as_data,
    refuse_pointer,
)
from ccaudit_core.readers.layout import Layout, NoTextField, columns_to_inspect, expected_of, find_layout
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import DamagedFile, Fault, Record
from ccaudit_core.readers.responses import PAGE_FIELDS
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.readers.streams import as_utf8, is_compressed, is_utf8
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
    format: Format | None
    """None for a file that gives no documents."""
    layout: Layout = field(default_factory=Layout)
    in_use: Mapping[str, str] = field(default_factory=dict)
    """By role, the field that fills it in the opening records."""
    choices: Sequence[str] = ()
    """What the format left open, and was decided."""
    has_spans: bool = False
    """Whether a part of the file can be read without the rest."""
    opening: Sequence[int] = ()
    """A hash of each of its first texts."""
    note: str = ""
    """What the log says of a file that gives no documents."""

    @property
    def holds_records(self) -> bool:
        return self.format not in (None, Format.TEXT)


ONE_TEXT = Inspection(Format.TEXT)
EMPTY_FILE = Inspection(None, note="file with no records")
# In a folder, these are no part of the corpus. Our own review sheets and search results only quote one.
UNKNOWN_FORMAT = Inspection(None, note="file of no known format, passed over")
DESCRIBES_CORPUS = Inspection(None, note="file that seems to describe the corpus, passed over")
OWN_OUTPUT = Inspection(None, note="file that ccaudit wrote, passed over")


def inspect(stored: ListedFile, options: ReadOptions, is_alone: bool = False) -> Inspection:
    """A file that `is_alone` is the whole corpus, so it is refused where another would be passed over."""
    stored = stored.for_a_look()
    try:
        is_txt = format_by_name(stored.name) is Format.TEXT
        kind = _kind_of_txt(stored, options) if is_txt else find_format(stored, options.encoding)
        if kind is None or kind is Format.TEXT:
            return ONE_TEXT if kind else UNKNOWN_FORMAT
        if kind in (Format.WET, Format.WARC):
            layout = Layout("text", options.named_fields, names=PAGE_FIELDS)
            return Inspection(kind, layout, {"text": "text", "url": "WARC-Target-URI"})
        return _inspect_records(stored, kind, options, is_alone, may_be_text=is_txt and kind is Format.JSON)
    except DamagedFile as damage:
        if not (is_alone or is_named_as_data(stored.name)):
            return UNKNOWN_FORMAT
        if options.skip_bad and not is_alone:
            return Inspection(None, note=f"{damage.fault.what}, file skipped")
        raise


def _kind_of_txt(stored: ListedFile, options: ReadOptions) -> Format | None:
    """Notepad saves JSON as .txt, and Excel tables. A folder may hold a million, so this reads little."""
    refuse_pointer(head := stored.head(TEXT_FILE_LOOK_BYTES), stored.name)
    try:
        if is_compressed(head) or options.encoding:  # A cut in mid-character could not be decoded.
            head = stored.first_block()
        return kind_of_text(head, stored, options)
    except DamagedFile:  # Said when the file is read as a text.
        return Format.TEXT


def kind_of_text(head: bytes, stored: ListedFile, options: ReadOptions) -> Format | None:
    """What a .txt file that starts with these bytes holds."""
    if head.startswith((b"PAR1", b"WARC/", b"PK\x03\x04")):
        return find_format(stored, options.encoding)
    head = next(as_utf8(iter([head]), options.encoding, stored.name))[:TEXT_FILE_LOOK_BYTES]
    if _RECORD_START.match(head):
        return find_format(stored, options.encoding)
    cells = head.splitlines()[0].decode(errors="replace").split("\t") if head else []
    has_header = len(cells) > 1 and expected_of(options).texts_among(cell.strip('"') for cell in cells)
    return Format.TABLE if has_header else Format.TEXT


def _inspect_records(
    stored: ListedFile, kind: Format, options: ReadOptions, is_alone: bool, may_be_text: bool
) -> Inspection:
    """`may_be_text` holds for a .txt file that starts with a brace, as a page may."""
    choices: list[str] = []
    columns: list[str] = []

    def choose(found: Sequence[str]) -> list[str]:
        columns.extend(found)
        return columns_to_inspect(found, options)

    file = RecordFile(stored, kind, options.encoding, replace(expected_of(options), say=choices.append))
    sample: list[Record] = []
    records = file.records(columns=choose)
    if stored.attached:
        records = joined_with(records, file)
    size = faults = 0
    try:
        for number, record in islice(records, SAMPLE_RECORDS):
            if not isinstance(record, Fault):
                sample.append(record)
                if (size := size + _characters(record)) > SAMPLE_CHARACTERS:
                    break
            elif options.skip_bad:
                faults += 1
            else:
                raise InputError(record.at(file.place(number)) + SKIP_ADVICE)
    except DamagedFile:
        if not sample:  # Otherwise the shard that meets the damage reports it.
            if may_be_text:
                return ONE_TEXT
            raise
    has_lines = kind is Format.JSON_LINES and is_utf8(options.encoding) and not stored.attached
    has_spans = (has_lines or kind is Format.PARQUET) and not is_compressed(stored.head(MARK_BYTES))
    if not sample:
        layout = Layout(options.text_field or "text", options.named_fields)
        return Inspection(kind, layout, {}, choices, has_spans) if faults else EMPTY_FILE
    is_ours = sample[0].keys() >= _SEARCH_COLUMNS or _REVIEW_ITEM.fullmatch(str(value_of(sample[0], "item")))
    if is_ours and not is_alone:
        return OWN_OUTPUT
    try:
        layout = find_layout(sample, options, stored.name, columns)
    except NoTextField as refusal:
        if may_be_text:
            return ONE_TEXT
        if is_alone:
            raise
        if (kind is Format.JSON and len(sample) == 1) or DESCRIPTION.fullmatch(stored.name):
            return DESCRIBES_CORPUS
        raise InputError(f"{refusal} If it is no part of the corpus, name the rest with a glob.") from None
    in_use = fields_in_use([{**stored.folder_fields, **record} for record in sample], layout)
    opening = [hash(str(value_of(record, layout.text_field))) for record in sample]
    return Inspection(kind, layout, in_use, choices, has_spans, opening)


def _characters(value: object, depth: int = 4) -> int:
    """Roughly. Chats and metadata hold their text some levels down."""
    if isinstance(value, dict | list) and depth:
        items = value.values() if isinstance(value, dict) else value
        return sum(_characters(each, depth - 1) for each in items)
    return len(value) if isinstance(value, str | bytes) else 1


def fields_in_use(sample: Sequence[Record], layout: Layout) -> dict[str, str]:
    in_use = {"text": layout.text_field}
    for record in sample:
        in_use = {role: name for role, (_, name) in layout.metadata(record).items()} | in_use
    return in_use


def say_fields(by_file: Sequence[Mapping[str, str]]) -> None:
    """Says on the console which fields were taken for what."""
    said = []
    for role, words in _ROLE_WORDS.items():
        files = [each for each in by_file if role in each and (role != "source" or "url" not in each)]
        if names := list(dict.fromkeys(each[role] for each in files)):
            said.append(f"{words} from {' or '.join(map(repr, names[:5]))}")
    if said:
        log.info("Reading %s.", ", ".join(said))
