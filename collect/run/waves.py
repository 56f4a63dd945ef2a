"""Runs the steps of several years side by side, so that downloads, index reads and extraction overlap."""

import operator
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeVar

from ccaudit_core.runtime.workers import Execution

Result = TypeVar("Result")

# Enough for one year to scan while another resolves and a third fetches. Each holds its hits in the driver.
YEARS_AT_ONCE = 3


class Step(NamedTuple):
    label: str
    tasks: Sequence[Callable[[], Any]]


Steps = Generator[Step, list[Any], Result]
"""Yields each step, and is sent its results in order."""


def run_in_waves(years: Sequence[Steps[None]], execution: Execution, before_wave: Callable[[], None]) -> None:
    """A wave is the next step of every running year. Years join one a wave, to stay out of step."""
    waiting = deque(range(len(years)))
    current: dict[int, Step] = {}

    def advance(year: int, answers: Any) -> None:
        try:
            current[year] = years[year].send(answers)
        except StopIteration:
            current.pop(year, None)

    while waiting or current:
        if waiting and len(current) < YEARS_AT_ONCE:
            advance(waiting.popleft(), None)
        before_wave()
        # Each step's tasks are spread evenly over the wave.
        order = sorted(
            (number / len(tasks), year, task)
            for year, (_, tasks) in current.items()
            for number, task in enumerate(tasks)
        )
        done = len(years) - len(waiting) - len(current)
        doing = "; ".join(label for label, _ in current.values())
        label = f"[{done} of {len(years)} years done] {doing}"
        finished = execution.run(operator.call, [task for _, _, task in order], label)
        for year in list(current):
            own = [each for (_, owner, _), each in zip(order, finished, strict=True) if owner == year]
            advance(year, own)
