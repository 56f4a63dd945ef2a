"""Keeps one of each set of equal things in a corpus of any size.

Each shard writes its claims, split into partitions by key. Each partition then picks the lowest rank for
each key and writes the losers, split by shard. No step holds more than one shard or one partition.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from upath import UPath

from ccaudit_core.files.storage import atomic_write
from ccaudit_core.ledger.files import finished, inside, sign
from ccaudit_core.text.arrays import Hashes, Ints

# A claim is a row of six numbers: two of key, two of rank, then the page's row and line in its shard.
_KEY, _PLACE = slice(0, 2), slice(4, 6)
CLAIM_WIDTH = 6


@dataclass(frozen=True)
class DuplicateFinder:
    folder: UPath
    name: str
    """A path within the corpus folder that holds a key of all inputs and settings."""
    shards: int
    partitions: int

    def has_claims_of(self, shard: int) -> bool:
        return finished(self.folder, self._claims(shard)) is not None

    def add_claims(self, shard: int, claims: Hashes) -> None:
        partitions = (claims[:, 0] % np.uint64(self.partitions)).astype(np.int64)
        self._write(self._claims(shard), claims, partitions, self.partitions)

    def decide(self, partition: int) -> None:
        """Equal ranks go to the first in reading order."""
        if finished(self.folder, self._losers(partition)):
            return
        parts = [self._read(self._claims(shard), partition, CLAIM_WIDTH) for shard in range(self.shards)]
        shards = np.repeat(np.arange(self.shards), [len(part) for part in parts])
        claims = np.concatenate(parts)
        order = np.lexsort(claims[:, : _PLACE.start].T[::-1])
        keys = claims[order, _KEY]
        losers = order[1:][(keys[1:] == keys[:-1]).all(axis=1)]
        self._write(self._losers(partition), claims[losers, _PLACE], shards[losers], self.shards)

    def losers(self, shard: int) -> Ints:
        """The row and line of each claim that a shard lost, in order of row."""
        parts = [self._read(self._losers(partition), shard, 2) for partition in range(self.partitions)]
        places = np.concatenate(parts).astype(np.int64)
        return places[np.argsort(places[:, 0])]

    def _claims(self, shard: int) -> str:
        return f"{self.name}/claims-{shard}.arrow"

    def _losers(self, partition: int) -> str:
        return f"{self.name}/losers-{partition}.arrow"

    def _write(self, path: str, rows: Hashes, readers: Ints, reader_count: int) -> None:
        """One record batch for each reader, who can fetch it without the rest."""
        order = np.argsort(readers, kind="stable")
        parts: Sequence[Hashes] = np.split(
            rows[order], np.searchsorted(readers[order], range(1, reader_count))
        )
        schema = pa.schema([("numbers", pa.uint64())])
        with atomic_write(inside(self.folder, path)) as file, pa.ipc.new_file(file, schema) as writer:
            for part in parts:
                writer.write_batch(pa.record_batch([part.ravel()], schema))
        sign(self.folder, path, len(rows))

    def _read(self, path: str, reader: int, width: int) -> Hashes:
        with (self.folder / path).open("rb") as file:
            numbers: Hashes = pa.ipc.open_file(file).get_batch(reader)["numbers"].to_numpy()
        return numbers.reshape(-1, width)
