"""Batches of a corpus rebuilt from pointers. It holds only kept pages, so any filter is a what-if."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ccaudit_audit.engine import Batch
from ccaudit_audit.sources.foreign import ForeignSource
from ccaudit_audit.sources.ledger import LedgerSource
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.c4.rules import RuleSet
from ccaudit_core.filters.filter import Filter, fields_read
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.text.documents import Documents


@dataclass(frozen=True)
class _ReadAlready:
    """One batch, as a shard."""

    pages: Documents
    size: int = 0
    key: str = ""

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        yield self.pages


@dataclass(frozen=True)
class RebuiltSource:
    stored: LedgerSource
    filters: tuple[Filter, ...]
    rules: RuleSet
    blocklist: tuple[str, ...]

    @property
    def size(self) -> int:
        return self.stored.size

    @property
    def key(self) -> str:
        return key_of(self.stored.key, self.filters, self.rules, self.blocklist)

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        for stored in self.stored.batches(log, fields_read(self.filters, *fields)):
            judged = ForeignSource(_ReadAlready(stored.pages), None, self.filters, self.rules, self.blocklist)
            yield from (replace(batch, ledger=stored.ledger) for batch in judged.batches(log))
