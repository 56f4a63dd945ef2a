"""The corpus under audit, as measures see it before and after the pass."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self, runtime_checkable

from upath import UPath

from ccaudit_audit.engine.batch import Batch, RankSample
from ccaudit_audit.engine.results import NotMeasured
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_core.filters.filter import Filter
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.shards import Corpus, ReadLog, Shard
from ccaudit_core.runtime.workers import Execution

# Up to this many stored bytes, starting workers and loading their libraries costs more than they save.
BYTES_FOR_ONE_PROCESS = 2_000_000


class BatchSource(Protocol):
    """A shard together with the way in which its pages get their verdicts."""

    @property
    def size(self) -> int: ...

    @property
    def key(self) -> str:
        """Changes when its documents could. Verdicts are keyed apart: see `Measure.reads_verdicts`."""

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]: ...


@runtime_checkable
class ShardSource(BatchSource, Protocol):
    """A source that could as well read another shard."""

    @property
    def shard(self) -> Shard: ...

    def with_shard(self, shard: Shard) -> Self: ...


@dataclass(frozen=True)
class Subject:
    corpus: Corpus
    settings: AuditSettings
    execution: Execution
    sources: Sequence[BatchSource]
    variant: str
    filters: Sequence[Filter]
    """What the excluded view describes. The first leads."""
    blocklist: ResourceFile | None
    """The list that this run applies; None where the ledger's verdicts stand, or no list could be had."""
    folder: UPath | None = None
    """For a corpus that we built."""
    manifest: Mapping[str, Any] | None = None
    view_sample: RankSample | None = None
    """Where the excluded view is shown only a part of the documents."""
    no_excluded_view: NotMeasured | None = None
    """Why the filter judges no document, if it judges none."""
    resources: list[ResourceFile] = field(default_factory=list)
    """A measure adds each file that it uses, so that the datasheet can record its hash and licence."""

    @property
    def is_worth_workers(self) -> bool:
        is_large = sum(source.size for source in self.sources) > BYTES_FOR_ONE_PROCESS
        return self.execution.worker_count > 1 and is_large and len(self.sources) > 1

    @property
    def reasons(self) -> list[str]:
        """The reason codes that are known before the pass. A stage that lists none stands for its own."""
        stages = (stage for each in self.filters for stage in each.stages)
        return [reason for stage in stages for reason in stage.reasons or [stage.name]]
