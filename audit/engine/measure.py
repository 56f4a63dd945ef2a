"""What a measure is, and the register of them."""

import importlib
import pkgutil
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.finding import Finding, Search
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Facts, Findings, NotApplicable, NotMeasured, Results, Row, Section
from ccaudit_core.errors import InputError
from ccaudit_core.fields import Field
from ccaudit_core.runtime.user_code import UserCode

if TYPE_CHECKING:
    from ccaudit_audit.engine.subject import Subject

VIEWS = ("metadata", "included", "excluded")
NAME = re.compile(r"[a-z][a-z0-9_]*")
"""Of a section or a table. Each also names a file."""


class Measure(ABC):
    """A frozen dataclass whose fields are its settings.

    It travels to workers by pickle, and its `repr` keys its stored partial results. So keep large things
    out of it: hold a `ResourceFile`, and load it through a module-level `functools.cache`.
    """

    name: ClassVar[str]
    view: ClassVar[str]
    place: ClassVar[int]
    reads_verdicts: ClassVar[bool] = True
    """Whether `observe` reads what the filters decided. If not, it is shown `Batch.without_verdicts`, and its
    partial results outlast a change of filter. Ours outside the excluded view do not, unless they say so.
    """
    needs_study: ClassVar[bool] = False
    """Whether it applies only to a corpus that `collect` made."""
    is_slow_to_start: ClassVar[bool] = False
    """Whether its first batch on a new machine takes seconds. Then some workers begin with it."""
    finishes_on_worker: ClassVar[bool] = False
    """For a `finish` that is long or reads sampled text, and that needs nothing but its partial results."""
    stores_findings: ClassVar[bool] = False
    """For a slow `finish` that reads no file but the corpus. Its findings are stored, as the above's are."""
    template: ClassVar[str | None] = None
    """A plug-in's section template. Ours are files in `reports_templates/sections`."""
    figure: ClassVar[Callable[[Results], Any] | None] = None
    """A plug-in's static method that returns a `Chart`. Ours are in `render/figures`."""
    code: ClassVar[UserCode | None] = None
    """The file of a plug-in that is not installed."""

    @classmethod
    def prepare(cls, subject: "Subject") -> Self:
        """Runs once, before the pass. May raise `NotMeasured` or `NotApplicable`."""
        return cls()

    @property
    def record_fields(self) -> Sequence[str]:
        """The fields that `observe` reads with `Documents.field`, as `metadata.dump` or just `dump`.

        By default, those that the `Field`s among its settings need.
        """
        groups = (each.values() if isinstance(each, Mapping) else [each] for each in vars(self).values())
        return [name for each in chain(*groups) if isinstance(each, Field) for name in each.record_fields]

    @property
    def partials(self) -> Mapping[str, Rows]:
        """The tables that `observe` returns, and how each merges. With none, the text is not needed."""
        return {}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        """Every declared table, with the same column types each time, even when it has no rows."""
        return {}

    @abstractmethod
    def finish(self, merged: Merged, subject: "Subject") -> Findings:
        """Runs once, after the pass. May raise `NotMeasured` or `NotApplicable`."""

    @staticmethod
    def conclude(facts: Facts, results: Results) -> Iterable[Finding]:
        """Decides what the numbers show, the chief finding first. It sees only what may be published."""
        return ()

    @staticmethod
    def searches(table: str, row: Row) -> Mapping[str, Search]:
        """For a row of one of its tables: by column, the search for the documents that the cell counts."""
        return {}

    @staticmethod
    def shown(results: Results) -> Mapping[str, pd.DataFrame]:
        """By the name under which its template prints a table: the rows, if they are sorted or joined."""
        return {}

    @classmethod
    def section(cls, findings: Findings | None, lack: NotMeasured | None = None) -> Section:
        figure = cls.figure and cls.code.explained()(cls.figure) if cls.code else cls.figure
        methods = cls._conclude, cls.searches, cls.shown
        return Section(cls.name, cls.view, findings, lack, cls.template, figure, *methods)

    @classmethod
    def _conclude(cls, facts: Facts, results: Results) -> list[Finding]:
        with cls.explained():
            return list(cls.conclude(facts, results))

    @classmethod
    def is_plugin(cls) -> bool:
        return not cls.__module__.startswith("ccaudit_audit.")

    @classmethod
    def explained(cls) -> AbstractContextManager[None]:
        """Around a call of the measure, so that a fault in a plug-in's file names its line."""
        return cls.code.explained((NotMeasured, NotApplicable)) if cls.code else nullcontext()

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A worker cannot import a plug-in's file, so the source travels with the measure."""
        if self.code:
            return _from_source, (self.code, type(self).__name__), vars(self)
        return super().__reduce_ex__(protocol)


class Summary(Measure):
    """A section that is made from the results of the others, and reads no text."""

    @abstractmethod
    def sum_up(self, results: Results, subject: "Subject") -> Findings:
        """May raise `NotApplicable`."""

    def finish(self, merged: Merged, subject: "Subject") -> Findings:
        raise NotApplicable


def _from_source(code: UserCode, class_name: str) -> Measure:
    kind: type[Measure] = getattr(code.module(), class_name)
    kind.code = code
    return object.__new__(kind)


MeasureType = TypeVar("MeasureType", bound=type[Measure])
_ours: list[type[Measure]] = []


@dataclass_transform(frozen_default=True)
def register(name: str, view: str, place: int = 1000) -> Callable[[MeasureType], MeasureType]:
    """Makes a measure a section. `view` is one of `VIEWS`, and `place` orders the sections of a view."""
    if not NAME.fullmatch(name):
        raise InputError(f"register({name!r}): a name holds only lower-case letters, digits and underscores.")
    if view not in VIEWS:
        raise InputError(f"register({name!r}): there is no view {view!r}. Choose from {', '.join(VIEWS)}.")

    def add(measure: MeasureType) -> MeasureType:
        if "__dataclass_fields__" not in vars(measure):
            dataclass(frozen=True)(measure)
        measure.name, measure.view, measure.place = name, view, place
        if not measure.is_plugin():  # A plug-in joins only the runs that ask for it.
            _ours.append(measure)
            measure.reads_verdicts = vars(measure).get("reads_verdicts", view == "excluded")
        return measure

    return add


def all_measures() -> list[type[Measure]]:
    """Our own, without plug-ins."""
    package = importlib.import_module("ccaudit_audit.measures")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return in_datasheet_order(_ours)


def in_datasheet_order(measures: Iterable[type[Measure]]) -> list[type[Measure]]:
    return sorted(measures, key=lambda measure: (VIEWS.index(measure.view), measure.place, measure.name))
