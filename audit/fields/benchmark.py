"""The benchmarks of which a document holds an item."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

from ccaudit_audit.engine import NotMeasured
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.measures.included.contamination.choice import BenchmarkField, choose_benchmarks
from ccaudit_audit.measures.included.contamination.leaks import Leak, found_in
from ccaudit_core.fields import Field, Kind, register
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.terms import Span


@register("benchmark", "Benchmark")
@dataclass(frozen=True)
class Benchmark(Field):
    kind, section = Kind.SEVERAL, "contamination"
    parts: tuple[BenchmarkField, ...]
    missing: tuple[dict[str, str], ...] = field(repr=False, compare=False)
    """The known benchmarks that cannot be had."""

    @classmethod
    def prepare(cls, settings: AuditSettings) -> Self:
        parts, missing = choose_benchmarks(settings.benchmarks, settings.offline)
        if not parts:
            why = "is on this machine, and none could be downloaded" if missing else "was chosen"
            raise NotMeasured(
                f"No benchmark {why}.", "ccaudit datasheet --corpus CORPUS --benchmark FILE:FIELD"
            )
        return cls(parts, missing)

    @property
    def resources(self) -> list[ResourceFile]:
        return [each.public_file for each in self.parts]

    @property
    def labels(self) -> Mapping[str, str]:
        return {each.public_name: each.benchmark for each in self.parts}

    def derive(self, documents: Documents) -> list[list[str]]:
        held = ({leak.benchmark for leak in found.leaks} for found in found_in(documents, self.parts))
        labels = self.labels.items()
        return [[value for value, name in labels if name in own] for own in held]

    def spans(self, documents: Documents, values: Collection[str]) -> list[list[Span]]:
        return [sorted({(leak.start, leak.end) for leak in own}) for own in self._leaks(documents, values)]

    def items(self, documents: Documents, values: Collection[str]) -> list[list[str]]:
        return [list(map(_described, own)) for own in self._leaks(documents, values)]

    def _leaks(self, documents: Documents, values: Collection[str]) -> list[list[Leak]]:
        names = {self.labels[value] for value in values}
        found = found_in(documents, self.parts)
        return [[leak for leak in own.leaks if leak.benchmark in names] for own in found]


def _described(leak: Leak) -> str:
    return f"{leak.benchmark} {leak.field} {leak.example}{' with its answer' * leak.answered}"
