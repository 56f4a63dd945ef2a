"""Two corpora as one subject, so that a single pass and a single merge serve both."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.engine.subject import BatchSource, Subject
from ccaudit_audit.sources.opening import open_subject
from ccaudit_audit.sources.pipeline import PIPELINE
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import key_of, locate
from ccaudit_core.filters.filter import Filter, Stage
from ccaudit_core.filters.reasons import SUPPLIED
from ccaudit_core.ledger import is_ledger
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.readers.shards import Corpus, ReadLog
from ccaudit_core.runtime.workers import Execution

SIDES = ("a", "b")
_WITH_VARIANT = re.compile(r"(?P<path>.+):(?P<variant>\w+)")
DIFFERENCE = Filter(
    PIPELINE,
    "the filtering between the two corpora",
    (Stage(SUPPLIED),),
    method="A document counts as removed if the larger corpus holds it and the smaller does not.",
)


@dataclass(frozen=True)
class SideBatch(Batch):
    side: str = SIDES[0]
    shard: int = 0
    first_row: int = 0
    """The number of included documents before this batch in its shard."""


@dataclass(frozen=True)
class SideSource:
    source: BatchSource
    side: str
    shard: int

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def key(self) -> str:
        return key_of(self.source.key, self.side, self.shard)

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        row = 0
        for batch in self.source.batches(log, fields):
            documents = batch.included
            yield SideBatch(
                documents, {self.side: documents}, side=self.side, shard=self.shard, first_row=row
            )
            row += len(documents)


@dataclass(frozen=True)
class Pair(Subject):
    sides: dict[str, Subject] = field(default_factory=dict)

    @property
    def names(self) -> dict[str, str]:
        return {side: _name(subject) for side, subject in self.sides.items()}


def open_pair(corpora: Sequence[Any], settings: AuditSettings, execution: Execution) -> Pair:
    sides = {side: _open(corpus, settings, execution) for side, corpus in zip(SIDES, corpora, strict=True)}
    sources = [
        SideSource(source, side, shard)
        for side, subject in sides.items()
        for shard, source in enumerate(subject.sources)
    ]
    both = Corpus(
        " and ".join(map(_name, sides.values())),
        key_of([(subject.corpus.location, subject.variant) for subject in sides.values()]),
        shards=(),
        files=[
            replace(file, name=f"{side.upper()}: {file.name}")
            for side, subject in sides.items()
            for file in subject.corpus.files
        ],
        ignored=[name for subject in sides.values() for name in subject.corpus.ignored],
    )
    return Pair(both, settings, execution, sources, "both", (DIFFERENCE,), None, sides=sides)


def _open(corpus: Any, settings: AuditSettings, execution: Execution) -> Subject:
    """`corpus` may name a variant after a colon, unless a file has that very name."""
    parts = _WITH_VARIANT.fullmatch(corpus) if isinstance(corpus, str) else None
    if parts and not locate(corpus).exists():
        if is_ledger(parts["path"]):
            corpus, settings = parts["path"], replace(settings, variant=parts["variant"])
        elif parts["variant"].lower() in VARIANT_TEXT:
            raise InputError(
                f"{parts['path']} is no corpus folder that ccaudit built or collected, so it has no variant "
                f"{parts['variant']}. Check the path, or leave out the colon and the variant."
            )
    return open_subject(corpus, settings, execution, what_if=False)


def _name(subject: Subject) -> str:
    return f"{subject.corpus.name}:{subject.variant}" if subject.manifest else subject.corpus.name
