"""Looks at the opening of a file, so that a wrong format or field is refused before any long work starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ccaudit_core.errors import InputError
from ccaudit_core.readers.batching import SKIP_ADVICE
from ccaudit_core.readers.discovery import ListedFile
from ccaudit_core.readers.fields import MISSING, field_names, plain_name, value_of
from ccaudit_core.readers.formats import Format, RecordFile
from ccaudit_core.readers.layout import HEADINGS, TEXT_NAMES, Layout, find_layout
from ccaudit_core.readers.records import DamagedFile, Fault, Record
from ccaudit_core.readers.responses import PAGE_FIELDS
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.readers.streams import as_utf8, blocks_of, inflated

SAMPLE_RECORDS = 1000
SAMPLE_CHARACTERS = 900_000


@dataclass(frozen=True)
class Inspection:
    file: RecordFile
    layout: Layout
    url_field: str | None
    fields: Sequence[str]
    """Those of the opening records."""
    is_empty: bool = False


def inspect(stored: ListedFile, kind: Format, options: ReadOptions) -> Inspection:
    headings = (*HEADINGS, *filter(None, (options.text_field, options.url_field)))
    file = RecordFile(stored.path, stored.name, kind, options.encoding, headings)
    if kind in (Format.WET, Format.WARC):
        return Inspection(file, Layout(), "WARC-Target-URI", PAGE_FIELDS)
    sample, has_faults = _opening(file, options.skip_bad)
    if not sample:
        layout = Layout(options.text_field or "text", options.url_field)
        return Inspection(file, layout, None, (), is_empty=not has_faults)
    layout = find_layout(sample, options, stored.name)
    return Inspection(file, layout, url_field_of(sample, layout), field_names(sample))


def starts_with_header(stored: ListedFile, options: ReadOptions) -> bool:
    """Whether a text file opens with tab-separated headings, one of which names the text."""
    with stored.path.open("rb") as file:
        head = next(as_utf8(inflated(blocks_of(file), stored.name), options.encoding, stored.name))
    cells = head.splitlines()[0].decode(errors="replace").split("\t") if head else []
    wanted = [options.text_field] if options.text_field else [name for group in TEXT_NAMES for name in group]
    return len(cells) > 1 and any(plain_name(cell.strip('"')) in map(plain_name, wanted) for cell in cells)


def url_field_of(sample: list[Record], layout: Layout) -> str | None:
    if layout.url_field:
        is_there = any(value_of(record, layout.url_field) is not MISSING for record in sample)
        return layout.url_field if is_there else None
    return next(filter(None, (layout.metadata(record).url_field for record in sample)), None)


def _opening(file: RecordFile, skip_bad: bool) -> tuple[list[Record], bool]:
    """The first sound records, and whether there were others."""
    sample: list[Record] = []
    size, has_faults = 0, False
    try:
        for number, record in islice(file.records(), SAMPLE_RECORDS):
            if isinstance(record, Fault):
                if not skip_bad:
                    raise InputError(record.at(file.place(number)) + SKIP_ADVICE)
                has_faults = True
                continue
            sample.append(record)
            size += sum(len(value) for value in record.values() if isinstance(value, str))
            if size > SAMPLE_CHARACTERS:
                break
    except DamagedFile:
        if not sample:  # Otherwise the shard that meets the damage reports it.
            raise
    return sample, has_faults
