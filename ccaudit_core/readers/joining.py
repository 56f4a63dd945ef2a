"""Reads many tiny shards as one, so that a batch of documents spans several files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ccaudit_core.readers.shards import ReadLog, Shard
from ccaudit_core.text.documents import BATCH_BYTES, BATCH_DOCUMENTS, Documents


@dataclass(frozen=True)
class JoinedShard(Shard):
    shards: Sequence[Shard]

    @property
    def size(self) -> int:
        return sum(shard.size for shard in self.shards)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        held: list[Documents] = []
        characters = documents = 0
        for batch in (batch for shard in self.shards for batch in shard.read(log, fields)):
            # One file may have its own field where another leaves it to be derived.
            is_alike = not held or batch.fields.keys() == held[0].fields.keys()
            characters, documents = characters + sum(map(len, batch.text)), documents + len(batch)
            if held and (characters > BATCH_BYTES or documents > BATCH_DOCUMENTS or not is_alike):
                yield Documents.joined(held)
                held, characters, documents = [], sum(map(len, batch.text)), len(batch)
            held.append(batch)
        if held:
            yield Documents.joined(held)
