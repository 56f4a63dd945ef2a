"""The one pass that writes the explorer's index.

A page can have several texts: as it was read, as a stage saw it, and as it stands in the corpus. `search`
reads one of them, depending on the query. So the index has a row for each different text of each page, a
*form*, and says which *readings* use it.
"""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import orjson
import pyarrow as pa
import xxhash

from ccaudit_audit import engine
from ccaudit_audit.engine.batch import id_forms
from ccaudit_audit.search.listing import ORIGIN
from ccaudit_core.fields import OURS, Field, OwnField
from ccaudit_core.filters.on_field import RemoveIf
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents

AS_READ = "as read:"
"""A reading. Each variant has one too, and every other is the name of a filter or a stage."""
READING = "reading"
PLACE_BITS = 24
"""A form's key is its batch's number, and in these lowest bits its place in the batch."""
ROWS_IN_A_GROUP = 8192  # DuckDB holds a whole group of rows as it writes, and ours hold text.
_UNDERSCORES = re.compile("|".join("_＿︳︴﹍﹎﹏").encode())
_OF_RULES = ("stage", "reason", "judged_by", "entry", "cluster")
_TAGS = pa.list_(pa.string())
_FORMS = pa.schema(
    {"form": pa.int64(), "page": pa.uint64(), "rank": pa.uint64(), "id": pa.uint64(), "is_kept": pa.bool_()}
    | dict.fromkeys(("url", "captured", "published", "record_id", "file"), pa.string())
    | {"number": pa.int64(), "fields": pa.large_string(), "scores": pa.list_(pa.float64())}
    | {"text": pa.large_string()}
    | dict.fromkeys((READING, *_OF_RULES), _TAGS)
    | {"values": pa.list_(_TAGS), "ids": pa.list_(pa.uint64())}
)
_WORDS = pa.schema({"word": pa.uint64(), "batch": pa.int64(), "places": pa.binary()})


def variant_reading(name: str) -> str:
    return f"variant:{name}"


def tag_of(field: Field) -> str:
    return plain_name(field.name if isinstance(field, OwnField) else OURS + field.name)


def encoded(value: object) -> str:
    """A field's value as a tag. JSON keeps a number apart from text."""
    return orjson.dumps(value, default=str).decode()


@dataclass(frozen=True)
class Indexing(engine.Measure):
    name: ClassVar[str] = "explore"
    path: Path
    """The DuckDB file to write."""
    variant: str
    clusters: Mapping[int, str] = field(repr=False)
    """By a page's id."""
    share: float
    """Of the pages, by their seeded rank."""
    seed: int
    fields: tuple[Field, ...]
    """Those that a query can name. Each has its tags in the column `values`."""
    explaining: tuple[str, ...]
    """The record's fields that explain a recorded verdict."""
    thresholds: tuple[RemoveIf, ...]
    partials = {"forms": engine.Rows(), "words": engine.Rows()}

    @property
    def record_fields(self) -> Sequence[str]:
        return [*self.explaining, *(name for each in self.fields for name in each.record_fields)]

    def observe(self, batch: engine.Batch) -> Mapping[str, pa.Table]:
        ranks = batch.pages.ranks(self.seed)
        forms = _forms(batch, self.variant, ranks / 2.0**64 <= self.share)
        if not forms:
            return {"forms": _FORMS.empty_table(), "words": _WORDS.empty_table()}
        pages = np.array([page for page, _ in forms])
        texts = [text for _, text in forms]
        is_as_read = texts == list(batch.pages.text)
        documents = batch.pages if is_as_read else batch.pages.take(pages.tolist()).with_text(texts)
        # Only tells batches apart. Results are ordered by rank, so none depends on it.
        first_form = secrets.randbits(63 - PLACE_BITS) << PLACE_BITS
        of_pages = self._described(batch) | {"rank": ranks} | self._verdict_tags(batch)
        columns = {
            name: pa.array(values, _FORMS.field(name).type).take(pages) for name, values in of_pages.items()
        }
        columns["values"] = [
            list(map(_tags, own)) for own in zip(*(each(documents) for each in self.fields), strict=True)
        ]
        columns |= {"form": first_form + np.arange(len(forms)), "text": texts, READING: list(forms.values())}
        return {"forms": pa.table(columns, _FORMS), "words": _postings(documents, first_form)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        path = str(self.path).replace("'", "''")
        merged.connection.execute(f"ATTACH '{path}' AS stored (ROW_GROUP_SIZE {ROWS_IN_A_GROUP})")
        for name in self.partials:
            merged.connection.execute(f"CREATE TABLE stored.{name} AS SELECT * FROM {name}")
        merged.connection.execute("DETACH stored")
        return engine.Findings()

    def _described(self, batch: engine.Batch) -> dict[str, Any]:
        pages, rows = batch.pages, range(len(batch.pages))
        values = {name: pages.field(name) for name in self.explaining}
        scores = np.full((len(pages), len(self.thresholds)), np.nan)
        for number, each in enumerate(self.thresholds):
            scores[batch.chosen, number] = each.scores(batch.included)
        # Copies of a page share an id, and may have different verdicts.
        places = zip(pages.ids.tolist(), pages.file, pages.number, strict=True)
        leading = batch.verdicts.filters[0]
        is_kept = batch.chosen
        if leading.hypothetical:
            is_kept = is_kept & ~batch.verdicts.of_filter(leading.name).removed
        return {
            "page": [xxhash.xxh3_64_intdigest(ascii(place).encode()) for place in places],
            "id": pages.ids,
            "is_kept": is_kept,
            **{name: getattr(pages, name) for name in ORIGIN},
            "fields": [
                orjson.dumps({name: own[row] for name, own in values.items()}, default=str) for row in rows
            ],
            "scores": scores.tolist(),
            "ids": np.column_stack(id_forms(batch)).tolist(),
        }

    def _verdict_tags(self, batch: engine.Batch) -> dict[str, list[list[str]]]:
        tags: dict[str, list[list[str]]] = {name: [[] for _ in batch.pages.text] for name in _OF_RULES}
        for name, stage in batch.verdicts.items():
            marks = [("judged_by", name, stage.judged), ("stage", name, stage.removed)]
            marks += [("reason", f"{name}/{reason}", failed) for reason, failed in stage.reasons.items()]
            for kind, value, mask in marks:
                for row in np.flatnonzero(mask).tolist():
                    tags[kind][row].append(value)
        if batch.blocklist_entries:
            tags["entry"] = list(map(list, batch.blocklist_entries))
        for ids in id_forms(batch) if self.clusters else ():
            for row, own in enumerate(ids.tolist()):
                if own in self.clusters:
                    tags["cluster"][row] = [self.clusters[own]]
        return tags


def _tags(value: Any) -> list[str]:
    """An empty list is a value too, since it meets `!=`."""
    return list(dict.fromkeys(map(encoded, value if isinstance(value, list) and value else [value])))


def _forms(batch: engine.Batch, variant: str, drawn: Mask) -> dict[tuple[int, str], list[str]]:
    """By a page's row and one of its texts, the readings that use that text."""
    readings: dict[str, tuple[Sequence[str], Ints]] = {AS_READ: (batch.pages.text, np.arange(len(drawn)))}
    for name, documents in batch.variants.items():
        members = batch.chosen if name == variant else (batch.ledger or {})[f"in_{name}"]
        readings[variant_reading(name)] = documents.text, np.flatnonzero(np.array(members, np.bool_))
    whole_filters = {each.name: batch.verdicts.of_filter(each.name) for each in batch.verdicts.filters}
    for name, verdicts in {**whole_filters, **batch.verdicts}.items():
        rows = np.flatnonzero(verdicts.judged)
        readings[name] = [verdicts.documents.text[row] for row in rows.tolist()], rows
    forms: dict[tuple[int, str], list[str]] = {}
    for reading, (texts, rows) in readings.items():
        for text, row in zip(texts, rows.tolist(), strict=True):
            if drawn[row]:
                forms.setdefault((row, text), []).append(reading)
    return forms


def _postings(documents: Documents, first_form: int) -> pa.Table:
    """For each word, the places of the texts that hold it. As for `--term`, an underscore ends no word."""
    words = documents.words
    spans = [each.span() for each in _UNDERSCORES.finditer(words.utf8.content)]
    underscores = np.array(spans, np.int64).reshape(-1, 2)
    offsets = words.utf8.offsets
    # One at the very edge of a text does not touch the neighbouring text's word.
    is_joined = np.isin(words.ends, np.setdiff1d(underscores[:, 0], offsets))
    is_joined |= np.isin(words.starts, np.setdiff1d(underscores[:, 1], offsets))
    hashes, owners = words.hashes[~is_joined], words.owners[~is_joined]
    order = np.argsort(hashes, kind="stable")
    hashes, owners = hashes[order], owners[order]
    is_new_word = np.ones(len(hashes), np.bool_)
    is_new_word[1:] = hashes[1:] != hashes[:-1]
    is_new_pair = is_new_word | (np.diff(owners, prepend=-1) != 0)
    places = owners[is_new_pair].astype("<u4")
    bounds = np.append(np.flatnonzero(is_new_word[is_new_pair]), len(places)) * places.itemsize
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(places)]
    listed = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, buffers)
    return pa.table([hashes[is_new_word], np.full(len(listed), first_form), listed], schema=_WORDS)
