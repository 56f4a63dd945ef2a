"""Two corpora as one subject, so that a single pass and a single merge serve both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ccaudit_audit.comparison.sides import Side, open_side
from ccaudit_audit.engine import Batch, Subject
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.sources.pipeline import PIPELINE
from ccaudit_audit.sources.reworked import Reworked
from ccaudit_core.files.storage import key_of
from ccaudit_core.filters.filter import Filter, Stage
from ccaudit_core.filters.reasons import SUPPLIED
from ccaudit_core.readers.shards import Corpus, ReadLog
from ccaudit_core.runtime.workers import Execution

SIDES = ("a", "b")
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
class SideSource(Reworked):
    side: str
    shard: int

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        row = 0
        for batch in self.source.batches(log, fields):
            documents = batch.included
            variants = {self.side: documents}
            yield SideBatch(documents, variants, side=self.side, shard=self.shard, first_row=row)
            row += len(documents)


@dataclass(frozen=True)
class Pair(Subject):
    chosen: dict[str, Side] = field(default_factory=dict)

    @property
    def sides(self) -> dict[str, Subject]:
        return {name: side.subject for name, side in self.chosen.items()}


def open_pair(corpora: Sequence[Any], settings: AuditSettings, execution: Execution) -> Pair:
    chosen = {side: open_side(each, settings, execution) for side, each in zip(SIDES, corpora, strict=True)}
    sides = {name: side.subject for name, side in chosen.items()}
    sources = [
        SideSource(source, side, shard)
        for side, subject in sides.items()
        for shard, source in enumerate(subject.sources)
    ]
    both = Corpus(
        " and ".join(side.name for side in chosen.values()),
        key_of([(subject.corpus.location, subject.variant) for subject in sides.values()]),
        shards=(),
        files=[
            replace(file, name=f"{side.upper()}: {file.name}")
            for side, subject in sides.items()
            for file in subject.corpus.files
        ],
        ignored=[name for subject in sides.values() for name in subject.corpus.ignored],
        fields=[name for subject in sides.values() for name in subject.corpus.fields],
        derived=settings.reading.derived,
    )
    return Pair(both, settings, execution, sources, "both", (DIFFERENCE,), None, chosen=chosen)
