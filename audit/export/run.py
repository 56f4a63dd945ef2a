"""Writes the chosen documents of any corpus to one file. The corpus itself is only read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from itertools import compress, product
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq
from upath import UPath

from ccaudit_audit.engine import Batch, Subject
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_audit.export.choosing import ExportCounts, chosen_batches, total
from ccaudit_audit.export.doubts import require_no_doubt, require_one_split
from ccaudit_audit.export.parts import JsonLinesCopy, ParquetCopy, Rows
from ccaudit_audit.export.values import Changes, stored_row
from ccaudit_core.errors import InputError
from ccaudit_core.fields import Field, Kind, one_of
from ccaudit_core.files.scratch import folder_within, remove_abandoned_drafts
from ccaudit_core.files.storage import atomic_write, locate, require_shared
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger.files import MANIFEST, SHARDS
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.fields import PLACE, WHOLE_RECORD
from ccaudit_core.readers.records import Record, add_field, as_spelt, drop_added_field
from ccaudit_core.runtime.workers import Execution

C4_LAYOUT = pa.schema([(name, pa.string()) for name in ("text", "timestamp", "url")])
_TYPES: dict[Kind | None, pa.DataType] = {Kind.NUMBER: pa.float64(), Kind.SEVERAL: pa.list_(pa.string())}


@dataclass(frozen=True)
class Copying:
    """All that decides what a file of the copy holds, apart from the corpus."""

    name: str
    leave_out: DocumentList
    added: Mapping[str, Field]
    ledger_schema: pa.Schema | None
    """The columns that a corpus folder of ours is written with. Other corpora keep their own."""
    text_fields: Sequence[str]
    skip_bad: bool
    in_folders: Sequence[str] = ()
    """Fields that the names of the copy's folders still give. Arrow refuses a column of the same name."""

    @classmethod
    def of(
        cls, subject: Subject, name: str, leave_out: DocumentList, added: Mapping[str, Field], is_wide: bool
    ) -> Self:
        """`is_wide` is `--ledger-columns`."""
        schema, corpus, reading = _ledger_schema(subject, is_wide), subject.corpus, subject.settings.reading
        require_no_doubt(corpus, reading)
        texts = {each for file in corpus.files for each in (file.text_field, file.url_field) if each}
        return cls(name, leave_out, added, schema, sorted(texts), reading.skip_bad)

    @property
    def format(self) -> JsonLinesCopy | ParquetCopy:
        if not self.name.lower().endswith(".parquet"):
            return JsonLinesCopy(self.name, self.text_fields)
        types = {name: _TYPES.get(field.kind, pa.string()) for name, field in self.added.items()}
        return ParquetCopy(self.ledger_schema, types)

    def write_part(self, task: tuple[Sequence[BatchSource], UPath]) -> ExportCounts:
        sources, path = task
        require_shared(path.parent)
        counts, changes = ExportCounts(), Changes()
        with atomic_write(path) as file:
            self.format.write_part(self.rows(sources, counts), file, changes)
        return counts + ExportCounts(irregular=changes)

    def join(self, parts: Sequence[UPath], sources: Sequence[BatchSource], out: UPath) -> ExportCounts:
        """If every record was left out, the copy takes its columns from the first of `sources`."""
        unlisted, changes = replace(self, leave_out=DocumentList()).rows(sources, ExportCounts()), Changes()
        with atomic_write(out) as file:
            self.format.join(parts, unlisted, file, changes)
        return ExportCounts(irregular=changes)

    def rows(self, sources: Sequence[BatchSource], counts: ExportCounts) -> Iterator[Rows]:
        fields = [] if self.ledger_schema else [WHOLE_RECORD, PLACE]
        fields += (name for each in self.added.values() for name in each.record_fields)
        for batch, stays in chosen_batches(sources, self.leave_out, counts, fields, self.skip_bad):
            if not stays.any():
                continue
            documents = batch.included
            if self.ledger_schema:
                records, places = self._ledger_rows(batch), documents.file
            else:
                records, places = list(map(as_spelt, documents.field(WHOLE_RECORD))), documents.field(PLACE)
                _require_distinct_columns(records[0], places[0])
            rows = Rows(list(compress(records, stays)), list(compress(places, stays)))
            for name, record in product(self.in_folders, rows.records):
                drop_added_field(record, name)
            for name, field in self.added.items():
                _add(rows, name, field(documents.where(stays)))
            yield rows

    def _ledger_rows(self, batch: Batch) -> list[Record]:
        assert self.ledger_schema is not None and batch.ledger is not None
        documents, names = batch.included, self.ledger_schema.names
        others = [compress(batch.ledger[name], batch.chosen) for name in names[len(C4_LAYOUT) :]]
        values = zip(documents.text, documents.captured, documents.url, *others, strict=True)
        return [dict(zip(names, each, strict=True)) for each in values]


def _require_distinct_columns(record: Record, place: object) -> None:
    """Arrow lets two columns share a name, and a record would hold only one of them."""
    if (row := stored_row(record)) is not None:
        for name, count in Counter(row.schema.names).items():
            if count > 1:
                raise InputError(f"{place}: {count} columns are named {name!r}. Give each its own name.")


def _add(rows: Rows, name: str, values: Iterable[object]) -> None:
    for record, place, value in zip(rows.records, rows.places, values, strict=True):
        if name in record:
            raise InputError(
                f"{place}: the record has its own {name}. Give --add ccaudit.{name} to write ours beside it."
            )
        add_field(record, name, value)


def added_fields(subject: Subject, names: Sequence[str], is_of_pointers: bool) -> dict[str, Field]:
    """By the name under which each is written."""
    if names and is_of_pointers:
        raise InputError("Pointers have no room for a field. Leave out --add or --pointers.")
    derived = subject.corpus.derived
    return {
        name: derived[name if name in derived else one_of("--add", name, derived)]
        for name in map(str.strip, names)
    }


def write_copy(
    subject: Subject, out: UPath, copying: Copying, execution: Execution, work: UPath | None
) -> ExportCounts:
    require_one_split(subject.corpus)
    sources = subject.sources
    remove_abandoned_drafts(out.parent)
    with folder_within(work or out.parent) as folder:
        parts = [folder / f"{number}.part" for number in range(len(sources))]
        tasks = [([source], part) for source, part in zip(sources, parts, strict=True)]
        written = execution.run(copying.write_part, tasks, "Exporting", [each.size or 1 for each in sources])
        counts = total(subject, copying.leave_out, written)
        return counts + copying.join(parts, sources, out)


def require_outside(subject: Subject, out: UPath) -> None:
    target = out.resolve()
    if folder := subject.folder:
        own = {folder / MANIFEST, *(folder / file.stored.path for file in Ledger.open(folder).files)}
        is_inside = target in own or folder / SHARDS in target.parents
    else:
        # The next run would read the copy as part of the corpus. The location may be a glob.
        place = subject.corpus.location
        is_inside = any(str(each) == place or fnmatch(str(each), place) for each in (target, *target.parents))
        if out.exists() and "://" not in place:  # A file of the corpus can be a link to `out`.
            is_inside |= any((locate(place) / file.name).resolve() == target for file in subject.corpus.files)
    if is_inside:
        raise InputError(f"{out} would be written among the corpus's own files. Give --out another place.")


def require_free(out: UPath, overwrite: bool) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Give --out another name, or add --overwrite to replace it.")


def _ledger_schema(subject: Subject, ledger_columns: bool) -> pa.Schema | None:
    if not ledger_columns:
        return C4_LAYOUT if subject.folder else None
    if subject.folder is None:
        raise InputError(
            "--ledger-columns needs a corpus folder that ccaudit built or collected. Leave it out."
        )
    with (subject.folder / subject.corpus.files[0].name).open("rb") as file:
        stored = pq.read_schema(file)
    # The other texts hold what cleaning removed.
    known = {*C4_LAYOUT.names, "captured", *VARIANT_TEXT.values()}
    return pa.schema([*C4_LAYOUT, *(column for column in stored if column.name not in known)])
