"""What the sources that change another source's batches have in common."""

from dataclasses import dataclass, fields

from ccaudit_audit.engine.subject import BatchSource
from ccaudit_core.files.storage import key_of


@dataclass(frozen=True)
class Reworked:
    """A subclass adds `batches`, and fields that hold all that decides them."""

    source: BatchSource

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def key(self) -> str:
        return key_of(self.source.key, *(getattr(self, each.name) for each in fields(self)[1:]))
