"""Finds each page's WARC file, offset and length, reading only the index blocks that can hold it."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from ccaudit_collect.crawl import index
from ccaudit_collect.crawl.failures import ReadFailed
from ccaudit_collect.crawl.index import Block, IndexLine
from ccaudit_collect.crawl.listing import warc_of
from ccaudit_collect.crawl.read_ahead import read_ahead
from ccaudit_collect.plan.job import Job, WetFile, in_groups, schema_of
from ccaudit_collect.stages.hits import TriagedPage
from ccaudit_core.files.storage import key_of
from ccaudit_core.ledger.files import StoredFile, finished, store

PAGES_PER_TASK = 250
_BLOCKS_PER_GROUP = 50_000
_CLUSTER_SCHEMA = schema_of("first_line:binary shard offset:int64 length:int64")
_CAPTURE = pa.struct(schema_of("url timestamp filename offset:int64 length:int64"))
_POINTER_SCHEMA = schema_of("record", captures=pa.list_(_CAPTURE))

Pointers = dict[str, list[IndexLine]]
"""By record. An empty list means that the index has no such capture."""


class Lookup(NamedTuple):
    file: WetFile
    page: TriagedPage
    places: tuple[tuple[Block, str], ...] = ()
    """Each block to read, with the key to seek in it."""


def known_pointers(job: Job, file: WetFile, records: Container[str]) -> Pointers:
    """Of any file of that one's crawl."""
    return {
        row["record"]: [IndexLine(**capture) for capture in row["captures"]]
        for row in job.rows_under(f"{job.index_folder(file)}/pointers")
        if row["record"] in records
    }


def plan_lookups(job: Job, lookups: Sequence[Lookup]) -> tuple[Pointers, list[list[Lookup]], str | None]:
    """For one crawl: the pointers already known, the other pages in groups, and any failure."""
    file = lookups[0].file
    known = known_pointers(job, file, {lookup.page.record for lookup in lookups})
    if not (unknown := [lookup for lookup in lookups if lookup.page.record not in known]):
        return known, [], None
    try:
        cluster = pa.Table.from_batches(job.batches([_cluster(job, file)]))
    except ReadFailed as failure:
        return known, [], str(failure)
    return known, _grouped(sorted(_placed(unknown, cluster), key=lambda lookup: lookup.places)), None


def _cluster(job: Job, file: WetFile) -> StoredFile:
    path = f"{job.index_folder(file)}/cluster.parquet"

    def keep(chunks: Iterator[bytes]) -> StoredFile:
        rows = ((first_line, *block) for first_line, block in index.parse_cluster(chunks))
        groups = in_groups(rows, _BLOCKS_PER_GROUP)
        tables = (pa.table(list(zip(*group, strict=True)), schema=_CLUSTER_SCHEMA) for group in groups)
        return store(job.folder, path, tables, _CLUSTER_SCHEMA)

    if stored := finished(job.folder, path):
        return stored
    with job.reader(file.crawl) as reader:
        return reader.whole(index.index_file(file.crawl), keep)


def _placed(lookups: Sequence[Lookup], cluster: pa.Table) -> Iterator[Lookup]:
    from ccaudit_collect.crawl.index_keys import index_keys

    first_lines = cluster["first_line"].to_pylist()
    for lookup in lookups:
        places = tuple(
            (Block(*(cluster[name][number].as_py() for name in Block._fields)), key)
            for key in index_keys(lookup.page.url)
            for number in index.blocks_holding(first_lines, key)
        )
        yield lookup._replace(places=places)


def _grouped(lookups: Sequence[Lookup]) -> list[list[Lookup]]:
    """The lookups are in the index's order, so a group can end wherever the next needs none of its blocks."""
    groups: list[list[Lookup]] = [[]]
    blocks: set[Block] = set()
    for lookup in lookups:
        needed = {block for block, _ in lookup.places}
        if len(groups[-1]) >= PAGES_PER_TASK and blocks.isdisjoint(needed):
            groups.append([])
            blocks = set()
        groups[-1].append(lookup)
        blocks |= needed
    return groups


def resolve(job: Job, lookups: Sequence[Lookup]) -> tuple[Pointers, str | None]:
    """A page with a block that could not be read gets no entry, and so stays pending."""
    file, failure = lookups[0].file, None
    keys = defaultdict(set)
    for lookup in lookups:
        for block, key in lookup.places:
            keys[block].add(key)

    found: dict[Block, dict[str, list[IndexLine]]] = {}
    with job.reader(file.crawl) as reader:

        def read(block: Block) -> dict[str, list[IndexLine]]:
            lines = reader.part(
                index.index_file(file.crawl, block.shard), block.offset, block.length, index.inflate_block
            )
            return {key: list(index.captures_in(lines, key)) for key in keys[block]}

        for block, result in read_ahead(read, keys, job.study.requests.connections):
            if isinstance(result, ReadFailed):
                failure = failure or str(result)
            else:
                found[block] = result

    pointers = {
        page.record: index.own_captures(
            (capture for block, key in places for capture in found[block][key]),
            warc_of(wet.path),
            page.url,
            page.captured,
        )
        for wet, page, places in lookups
        if all(block in found for block, _ in places)
    }
    if pointers:
        rows = ({"record": record, "captures": captures} for record, captures in pointers.items())
        job.keep(
            f"{job.index_folder(file)}/pointers/{key_of(sorted(pointers))}.parquet", rows, _POINTER_SCHEMA
        )
    return pointers, failure
