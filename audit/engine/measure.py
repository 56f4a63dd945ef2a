"""What a measure is, and the register of them."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.partials import Merged, Rows
from ccaudit_audit.engine.results import Findings

if TYPE_CHECKING:
    from ccaudit_audit.engine.subject import Subject

VIEWS = ("metadata", "included", "excluded")


class Measure(ABC):
    """A frozen dataclass whose fields are its settings.

    It travels to workers by pickle, and its `repr` keys its stored partial results. So keep large things
    out of it: hold a `ResourceFile`, and load it through a module-level `functools.cache`.
    """

    name: ClassVar[str]
    view: ClassVar[str]
    place: ClassVar[int]
    finishes_on_worker: ClassVar[bool] = False
    """For a `finish` that is long or reads sampled text, and that needs nothing but its partial results."""

    @classmethod
    def prepare(cls, subject: "Subject") -> Self:
        """Runs once, before the pass. May raise `NotMeasured` or `NotApplicable`."""
        return cls()

    @property
    def record_fields(self) -> Sequence[str]:
        """The fields that `observe` reads with `Documents.field`, as `metadata.dump` or just `dump`."""
        return ()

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


MeasureType = TypeVar("MeasureType", bound=type[Measure])
_registered: dict[str, type[Measure]] = {}


def register(name: str, view: str, place: int) -> Callable[[MeasureType], MeasureType]:
    """Adds a measure to every audit. `view` is one of `VIEWS`, and `place` orders the sections of a view."""

    def add(measure: MeasureType) -> MeasureType:
        measure.name, measure.view, measure.place = name, view, place
        _registered[name] = measure
        return measure

    return add


def all_measures() -> list[type[Measure]]:
    package = importlib.import_module("ccaudit_audit.measures")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return sorted(
        _registered.values(), key=lambda measure: (VIEWS.index(measure.view), measure.place, measure.name)
    )
