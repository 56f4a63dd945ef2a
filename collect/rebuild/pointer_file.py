"""Reads a pointers file. It may come from a stranger, so every value is checked before anything is asked."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from ccaudit_collect.crawl.listing import stays_inside
from ccaudit_collect.plan.job import Row
from ccaudit_collect.study.model import Study
from ccaudit_collect.study.reading import stored_study
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.ledger.schema import POINTERS_FORMAT, POINTERS_VERSION
from ccaudit_core.readers.limits import MAX_RECORD_BYTES
from ccaudit_core.readers.user_files import read_content, read_text

_GET_A_COPY = "Get a sound copy of the file."


def _inside_the_source(path: str) -> str:
    if not stays_inside(path):
        raise ValueError("it is not a plain path inside the source")
    return path


_Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
_Day = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d", max_length=40)]


class _Pointer(BaseModel):
    id: _Id
    doc_id: _Id
    main_text_id: _Id
    url: str
    crawl: str
    year: int
    captured: _Day | None
    warc_file: Annotated[str, AfterValidator(_inside_the_source)]
    warc_offset: Annotated[int, Field(ge=0, lt=10**18)]
    warc_length: Annotated[int, Field(gt=0, le=MAX_RECORD_BYTES)]
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    terms: Annotated[list[str], Field(min_length=1)]
    groups: list[str]
    batch: Annotated[int, Field(gt=0, lt=2**31)]
    published: _Day | None
    published_source: Literal["stated", "guessed"] | None
    schema_types: list[str]


class _Header(BaseModel):
    documents: int
    common_crawl: bool
    libraries: dict[str, str]
    study: dict[str, Any]


@dataclass(frozen=True)
class PointerFile:
    study: Study
    """With our own pacing of requests, whatever the file says."""
    pointers: list[Row]
    is_of_common_crawl: bool
    libraries: Mapping[str, str]

    @property
    def sha256(self) -> str:
        """Of what it says, however it was saved."""
        digest = hashlib.sha256()
        for part in (self.study.as_json(), *self.pointers):
            digest.update(json.dumps(part, sort_keys=True).encode())
        return digest.hexdigest()


def read_pointers(path: PathLike) -> PointerFile:
    records = _records(path)
    place, first = next(records, ("", None))
    if not (isinstance(first, dict) and first.get("format") == POINTERS_FORMAT):
        raise InputError(
            f"{path} lacks the header of a pointers file. Give one as ccaudit export --pointers wrote it."
        )
    if first.get("version") != POINTERS_VERSION:
        raise InputError(f"{path} has a format that this ccaudit does not read. Install a newer ccaudit.")
    pointers: dict[str, Row] = {}
    try:
        header = _Header.model_validate(first)
        study = stored_study(header.study)
        for place, record in records:
            pointer = _Pointer.model_validate(record).model_dump()
            if fault := _misfit(pointer, study, pointers):
                raise InputError(f"{path}, {place}: {fault}. {_GET_A_COPY}")
            pointers[pointer["doc_id"]] = pointer
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key, fault = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}, {place}: {key!a}: {fault!a}. {_GET_A_COPY}") from None
    if not pointers:
        raise InputError(f"{path} points to no document. {_GET_A_COPY}")
    if len(pointers) != header.documents:
        raise InputError(
            f"{path} was written with {header.documents:,} pointers, and now has {len(pointers):,}: it is "
            f"cut off or edited. {_GET_A_COPY} To leave pages out, list them in --without."
        )
    return PointerFile(study, list(pointers.values()), header.common_crawl, header.libraries)


def _misfit(pointer: Row, study: Study, earlier: Mapping[str, Row]) -> str | None:
    crawl, terms = study.crawls.get(pointer["year"]), study.terms_named(pointer["terms"])
    if not crawl or crawl.id != pointer["crawl"]:
        return "its year and crawl are not the study's"
    if not pointer["warc_file"].startswith(f"crawl-data/{crawl.id}/"):
        return f"warc_file is not a file of {crawl.id}"
    if len(terms) != len(pointer["terms"]) or {term.group for term in terms} != set(pointer["groups"]):
        return "its terms and groups are not the study's"
    if bool(pointer["published"]) != bool(pointer["published_source"]):
        return "it has only one of published and published_source"
    return "its doc_id is that of an earlier pointer" if pointer["doc_id"] in earlier else None


def _records(path: PathLike) -> Iterator[tuple[str, Any]]:
    """The header and then each pointer, with its place in the file."""
    place = "header"
    try:
        if (content := read_content(path)).startswith(b"PAR1"):
            table = pq.read_table(pa.BufferReader(content))
            yield place, json.loads((table.schema.metadata or {}).get(POINTERS_FORMAT.encode(), "null"))
            yield from ((f"row {number}", row) for number, row in enumerate(table.to_pylist(), 1))
            return
        del content
        for number, line in enumerate(read_text(path).split("\n"), 1):
            place = f"line {number}"
            if line.strip():
                yield place, json.loads(line)
    except (ValueError, OSError, RecursionError, pa.ArrowException):
        raise InputError(
            f"{path}, {place}: this is damaged, or not what ccaudit export --pointers writes. {_GET_A_COPY}"
        ) from None
