"""Hugging Face data sets, by address or as objects, and DataFrames."""

import hashlib
import math
import pickle
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import key_of
from ccaudit_core.net.downloads import hub_address, require_answer
from ccaudit_core.readers.batching import Intake
from ccaudit_core.readers.fields import field_names, unknown_field
from ccaudit_core.readers.inspection import SAMPLE_RECORDS, url_field_of
from ccaudit_core.readers.layout import Layout, find_layout
from ccaudit_core.readers.records import Part, Record
from ccaudit_core.readers.shards import Corpus, InputFile, ReadLog, ReadOptions
from ccaudit_core.text.documents import Documents

MIN_SHARD_ROWS = 1_000
SHARD_ROWS = 50_000
_ROWS_AT_A_TIME = 256
_ADDRESS_FORM = "hf://OWNER/NAME?config=CONFIG&split=SPLIT"


@dataclass(frozen=True)
class RowsShard:
    rows: Any = field(repr=False)
    """A `Dataset`, `IterableDataset` or DataFrame."""
    version: str
    """Changes when the rows do."""
    name: str
    first_row: int
    size: int
    layout: Layout
    options: ReadOptions

    @property
    def key(self) -> str:
        return key_of(self)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        stored, name = self.layout.stored(fields), self.name
        intake = Intake(self.layout, log, self.options.skip_bad, stored, lambda n: f"{name}, row {n}", name)
        return intake.batches(enumerate(_records(self.rows, name), self.first_row))


def _is_frame(rows: Any) -> bool:
    return hasattr(rows, "iloc")


def _records(rows: Any, name: str) -> Iterator[Record]:
    if _is_frame(rows):
        for start in range(0, len(rows), _ROWS_AT_A_TIME):
            some = rows.iloc[start : start + _ROWS_AT_A_TIME].astype(object)
            yield from some.where(some.notna(), None).rename(columns=str).to_dict("records")
    else:
        with _explained(name):
            yield from rows.with_format(None)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """`datasets` has errors of its own for every failure, and its messages name the configs and splits."""
    try:
        yield
    except Exception as error:
        reason = " ".join(str(error).split())[:400].removesuffix(".") or type(error).__name__
        raise InputError(
            f"{name}: `datasets` cannot read it ({reason}). Check the name, as in {_ADDRESS_FORM}, "
            "or give the data set's files, as in hf://datasets/OWNER/NAME/data/*.parquet."
        ) from error


def names_hub_data_set(source: object) -> bool:
    """An address that goes on past the data set's name means files, which are read like any others."""
    if not (isinstance(source, str) and source.startswith("hf://")):
        return False
    return _repository(source).count("/") <= 1


def _repository(address: str) -> str:
    return address.removeprefix("hf://").partition("?")[0].removeprefix("datasets/").strip("/")


def open_hub_data_set(address: str, options: ReadOptions, workers: int, offline: bool) -> Corpus:
    """Streamed, at one commit. With no split given: the only one, or else `train`."""
    repository, _, revision = _repository(address).partition("@")
    query = address.partition("?")[2]
    choices = dict(parse_qsl(query))
    if not repository or (query and not choices) or choices.keys() - {"config", "split", "revision"}:
        raise InputError(f"{address}: this is no data set's address. Write it as {_ADDRESS_FORM}.")
    try:
        require_answer(hub_address(), offline)
    except Unavailable as error:
        raise Unavailable(f"{address}: {error}") from None
    import datasets
    from huggingface_hub import HfApi

    with _explained(address):
        commit = HfApi().dataset_info(repository, revision=choices.get("revision", revision) or None).sha
        splits = datasets.load_dataset(repository, choices.get("config"), revision=commit, streaming=True)
    split = choices.get("split", next(iter(splits)) if len(splits) == 1 else "train")
    if split not in splits:
        raise InputError(f"{address}: no split is named {split}. Add split= with one of {', '.join(splits)}.")
    name = " ".join(filter(None, (repository, choices.get("config"), split)))
    return _open(splits[split], name, key_of(name, commit), options, workers)


def open_rows(rows: Any, options: ReadOptions, workers: int) -> Corpus:
    if _is_frame(rows) and rows.ndim == 2:
        digest = hashlib.sha256()
        for record in _records(rows, "DataFrame"):
            digest.update(pickle.dumps(record))
        return _open(rows, "DataFrame", digest.hexdigest(), options, workers)
    import datasets

    if isinstance(rows, datasets.DatasetDict | datasets.IterableDatasetDict):
        if len(rows) != 1:
            raise InputError(f"The data set has the splits {', '.join(rows)}. Pass one of them.")
        (rows,) = rows.values()
    if not isinstance(rows, datasets.Dataset | datasets.IterableDataset):
        raise InputError(
            f"A {type(rows).__name__} is no corpus. Pass a path, Dataset, IterableDataset or DataFrame."
        )
    # Nothing tells whether a stream is still what it was, so its partial results are never reused.
    version = rows._fingerprint if isinstance(rows, datasets.Dataset) else uuid.uuid4().hex
    return _open(rows, rows.info.dataset_name or "data set", version, options, workers)


def _open(rows: Any, name: str, version: str, options: ReadOptions, workers: int) -> Corpus:
    if not (sample := list(islice(_records(rows, name), SAMPLE_RECORDS))):
        raise InputError(f"{name}: no documents found. Pass one that has rows.")
    layout = find_layout(sample, options, name)
    url_field = url_field_of(sample, layout)
    if options.url_field and not url_field:
        raise unknown_field(name, options.url_field, field_names(sample), "--url-field")
    row_bytes = math.ceil(sum(len(str(record)) for record in sample) / len(sample))
    if hasattr(rows, "__len__"):
        count = max(1, min(workers, len(rows) // MIN_SHARD_ROWS), len(rows) // SHARD_ROWS)
        spans = [Part(index, count).span(len(rows)) for index in range(count)]
        shards = [
            RowsShard(
                _slice(rows, span), version, name, span.start + 1, len(span) * row_bytes, layout, options
            )
            for span in spans
        ]
    else:
        count = rows.num_shards if _splits_safely(rows) else 1
        parts = [rows.shard(count, index) for index in range(count)] if count > 1 else [rows]
        shards = [
            RowsShard(part, version, f"{name}, part {number} of {count}", 1, row_bytes, layout, options)
            for number, part in enumerate(parts, 1)
        ]
    kind = "DataFrame" if _is_frame(rows) else "Hugging Face data set"
    files = [InputFile(name, 0, kind, layout.text_field, url_field)]
    return Corpus(name, f"{kind} {version}", shards, files, fields=field_names(sample))


def _slice(rows: Any, span: range) -> Any:
    return rows.iloc[span.start : span.stop] if _is_frame(rows) else rows.select(span)


def _splits_safely(stream: Any) -> bool:
    """After `take`, `skip` or a shuffle, a stream's parts need not add up to the whole."""
    steps = ("ArrowExamplesIterable", "ExamplesIterable")
    return type(stream._ex_iterable).__name__ in steps
