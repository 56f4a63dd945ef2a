"""What filters made of the pages of one batch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ccaudit_core.filters.filter import Failures, Filter, Stage
from ccaudit_core.filters.rule_codes import meaning_of
from ccaudit_core.text.arrays import Ints, Mask
from ccaudit_core.text.documents import Documents

Record = Callable[[Stage], tuple[Documents, Failures]]
"""For a recorded stage: every page with the text that the stage saw, and the pages that it failed."""


@dataclass(frozen=True)
class Verdicts:
    """One rule's verdict on each page of a batch."""

    documents: Documents
    """Every page, with the text that this rule sees."""
    judged: Mask
    """The rule's population."""
    removed: Mask
    """Always within `judged`."""
    reasons: Failures = field(default_factory=dict)
    """The removed pages by cause: a stage's by reason, and a whole filter's by stage."""

    def only(self, reason: str) -> "Verdicts":
        removed = self.reasons.get(reason, np.zeros_like(self.removed))
        return Verdicts(self.documents, self.judged, removed, {reason: removed})


class Applied:
    """One filter on one batch. A stage is run when it, or a later one, is first asked for."""

    def __init__(self, filter: Filter, pages: Documents, offered: Mask, record: Record | None = None) -> None:
        """`offered` marks the pages that are put to the filter."""
        self.filter, self._pages, self._offered, self._record = filter, pages, offered, record
        self._done: dict[str, Verdicts] = {}

    @cached_property
    def _population(self) -> Mask:
        choose = self.filter.population
        return self._offered if choose is None else self._offered & choose(self._pages)

    def stage(self, name: str) -> Verdicts:
        left = self._population
        for stage in self.filter.stages:
            if stage.name not in self._done:
                self._done[stage.name] = self._judge(stage, left)
            if stage.name == name:
                return self._done[name]
            left = left & ~self._done[stage.name].removed
        raise KeyError(name)

    @cached_property
    def whole(self) -> Verdicts:
        by_stage = {stage.name: self.stage(stage.name).removed for stage in self.filter.stages}
        return self._verdicts(self._pages, self._population, by_stage)

    def reasons_of(self, rows: Ints) -> list[list[str]]:
        """The code of each reason that removes each of these pages. A what-if judges only them."""
        wanted = np.isin(np.arange(len(self._pages)), rows)
        few = self if self._done else Applied(self.filter, self._pages, self._offered & wanted, self._record)
        failed = {
            reason if stage.reasons or reason == stage.name else f"{stage.name}/{reason}": pages
            for stage in self.filter.stages
            for reason, pages in few.stage(stage.name).reasons.items()
        }
        return [[code for code, pages in failed.items() if pages[row]] for row in rows]

    def _judge(self, stage: Stage, reached: Mask) -> Verdicts:
        if stage.judge is None:
            assert self._record is not None
            documents, recorded = self._record(stage)
            return self._verdicts(documents, reached, recorded)
        documents = stage.reads(self._pages) if stage.reads else self._pages
        failures = {}
        for reason, failed in (stage.judge(documents.where(reached)) if reached.any() else {}).items():
            failures[reason] = np.zeros_like(reached)
            failures[reason][reached] = failed
        return self._verdicts(documents, reached, failures)

    @staticmethod
    def _verdicts(documents: Documents, judged: Mask, failures: Failures) -> Verdicts:
        met = {reason: within for reason, failed in failures.items() if (within := failed & judged).any()}
        return Verdicts(documents, judged, np.any([np.zeros_like(judged), *met.values()], axis=0), met)


class BatchVerdicts(Mapping[str, Verdicts]):
    """The verdicts of every stage, by name and in order.

    It also answers to the code of any other rule: see `meaning_of`.
    """

    def __init__(self, applied: Sequence[Applied] = ()) -> None:
        self._filters = {each.filter.name: each for each in applied}
        self._stages = {stage.name: each for each in applied for stage in each.filter.stages}

    @classmethod
    def of(
        cls,
        filters: Sequence[Filter],
        offered: Callable[[Filter], tuple[Documents, Mask]],
        record: Record | None = None,
    ) -> "BatchVerdicts":
        """`offered` gives every page with the text that a filter starts from, and the pages put to it."""
        return cls([Applied(each, *offered(each), record) for each in filters])

    @property
    def filters(self) -> list[Filter]:
        return [each.filter for each in self._filters.values()]

    def reasons_of(self, rows: Ints) -> list[list[str]]:
        by_filter = [each.reasons_of(rows) for each in self._filters.values()]
        return [[code for codes in by_filter for code in codes[number]] for number in range(len(rows))]

    def of_filter(self, name: str) -> Verdicts:
        """All its stages together, on the text that its first stage was offered."""
        return self._filters[name].whole

    def __getitem__(self, code: str) -> Verdicts:
        if code in self._stages:
            return self._stages[code].stage(code)
        meaning = meaning_of(code, self.filters)
        if meaning.is_filter:
            return self.of_filter(code)
        if not (meaning.stages and (reason := meaning.reason) is not None):
            raise KeyError(code)
        named = [self[stage].only(reason) for stage in meaning.stages]
        judged, removed = np.any([(each.judged, each.removed) for each in named], axis=0)
        return Verdicts(named[0].documents, judged, removed, {reason: removed})

    def __contains__(self, code: object) -> bool:
        return meaning_of(str(code), self.filters).is_certain

    def __iter__(self) -> Iterator[str]:
        return iter(self._stages)

    def __len__(self) -> int:
        return len(self._stages)
