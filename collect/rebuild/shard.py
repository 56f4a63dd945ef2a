"""The task that fetches the pages of some pointers, checks them and writes them as one shard."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ccaudit_collect.crawl.failures import NoSuchFile, ReadFailed
from ccaudit_collect.crawl.read_ahead import read_ahead
from ccaudit_collect.crawl.source import Reader
from ccaudit_collect.outputs.table_rows import keep_documents_and_mentions, text_sha256
from ccaudit_collect.pages.isolation import examine_isolated
from ccaudit_collect.plan.job import Job, Row
from ccaudit_collect.stages.fetch import fetched_page, response_record
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.study import CORPUS
from ccaudit_core.ledger.files import NEXT, SCRATCH, SHARDS, StoredFile, finished_anywhere, place_for, store
from ccaudit_core.ledger.schema import ledger_batch
from ccaudit_core.readers.warc import WarcRecord

DIFFERS, GONE, PENDING = "differs", "gone", "pending"


class Absence(NamedTuple):
    """Why a page is not in the rebuilt corpus."""

    outcome: str
    cause: str = ""


class RebuiltPage(NamedTuple):
    text: str
    address: str | None


class RebuiltShard(NamedTuple):
    ledger: StoredFile
    documents: StoredFile
    mentions: StoredFile
    absent: Mapping[str, Absence]
    """By `doc_id`. Pages that were withheld are not among them."""


@dataclass(frozen=True)
class RebuildTask:
    job: Job
    pointers: Sequence[Row]
    withheld: Collection[str]

    def run(self, may_fetch: bool) -> RebuiltShard:
        """The shards of earlier runs are its only store, so a withheld page's text goes when they do."""
        wanted = [each for each in self.pointers if each["doc_id"] not in self.withheld]
        earlier = dict(self._earlier_pages())
        found = {each["doc_id"]: earlier.get(_key(each), Absence(PENDING)) for each in wanted}
        missing = [each for each in wanted if _key(each) not in earlier]
        try:
            for pointer, page in self._fetch(missing) if missing and may_fetch else ():
                found[pointer["doc_id"]] = page
        finally:
            held = [(each, page) for each in wanted if isinstance(page := found[each["doc_id"]], RebuiltPage)]
            shard = self._write(held)
        path, texts = shard.path.removeprefix(NEXT), [(each, page.text) for each, page in held]
        parts = [f"{SCRATCH}/{table}/{path}" for table in ("documents", "mentions")]
        absent = {doc_id: page for doc_id, page in found.items() if isinstance(page, Absence)}
        return RebuiltShard(shard, *keep_documents_and_mentions(self.job, texts, path, parts), absent)

    def _earlier_pages(self) -> Iterator[tuple[tuple[str, int, str], RebuiltPage]]:
        for folder in (SHARDS, NEXT + SHARDS):
            for file in (self.job.folder / folder).glob(f"{key_of(self.pointers)}-*.parquet"):
                if stored := finished_anywhere(self.job.folder, f"{SHARDS}/{file.name}"):
                    for row in self.job.rows(stored, columns=["id", "year", "extracted_text", "address"]):
                        text = row["extracted_text"]
                        yield (row["id"], row["year"], text_sha256(text)), RebuiltPage(text, row["address"])

    def _fetch(self, pointers: Sequence[Row]) -> Iterator[tuple[Row, RebuiltPage | Absence]]:
        with self.job.reader(pointers[0]["crawl"]) as reader:
            connections = self.job.study.requests.connections
            for pointer, record in read_ahead(lambda each: _record(reader, each), pointers, connections):
                yield pointer, self._checked(pointer, record)

    def _checked(self, pointer: Row, record: WarcRecord | ReadFailed | None) -> RebuiltPage | Absence:
        if isinstance(record, ReadFailed):
            return Absence(PENDING, str(record))
        if record is None:
            return Absence(GONE, "the source has no such file")
        if record.type != "response" or (record.url or "") != pointer["url"]:
            return Absence(DIFFERS, "another record lies at that place")
        page = fetched_page(record, pointer["url"], f"{pointer['year']}-12-31T00:00:00Z")
        verdict = examine_isolated(page, [], self.job.study.pages)
        if not verdict.text or text_sha256(verdict.text) != pointer["sha256"]:
            return Absence(DIFFERS, "its main text is another" if verdict.text else "no main text came of it")
        return RebuiltPage(verdict.text, record.address)

    def _write(self, held: Sequence[tuple[Row, RebuiltPage]]) -> StoredFile:
        folder = self.job.folder
        path = f"{SHARDS}/{key_of(self.pointers)}-{key_of([each['doc_id'] for each, _ in held])}.parquet"
        columns = {name: [each[label] for each, _ in held] for name, label in _LABELS.items()}
        columns |= {name: [page.text for _, page in held] for name in ("raw_text", "extracted_text")}
        columns["address"] = [page.address for _, page in held]
        columns |= {"tracks": [[CORPUS]] * len(held), "in_study": [True] * len(held)}
        return finished_anywhere(folder, path) or store(
            folder, place_for(folder, path), [ledger_batch(columns)]
        )


# The ledger's columns that come from a pointer.
_LABELS = {
    **{name: name for name in ("id", "url", "crawl", "year", "captured", "published", "published_source")},
    **dict.fromkeys(("matched_terms", "study_terms"), "terms"),
    **dict.fromkeys(("term_groups", "study_groups"), "groups"),
}


def _key(pointer: Row) -> tuple[str, int, str]:
    return pointer["id"], pointer["year"], pointer["sha256"]


def _record(reader: Reader, pointer: Row) -> WarcRecord | None:
    try:
        return reader.part(
            pointer["warc_file"], pointer["warc_offset"], pointer["warc_length"], response_record
        )
    except NoSuchFile:
        return None
