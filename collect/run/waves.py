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
"""Yields each step, is sent its results in order, and returns the year's."""


def step(label: str, tasks: Sequence[Callable[[], Result]]) -> Steps[list[Result]]:
    return (yield Step(label, tasks)) if tasks else []


def run_in_waves(
    years: Sequence[Steps[Result]], execution: Execution, before_wave: Callable[[], None]
) -> list[Result]:
    """A wave is the next step of every running year. Years join one a wave, to stay out of step."""
    waiting = deque(range(len(years)))
    current: dict[int, Step] = {}
    results: dict[int, Result] = {}

    def advance(year: int, answers: Any) -> None:
        try:
            current[year] = years[year].send(answers)
        except StopIteration as end:
            current.pop(year, None)
            results[year] = end.value

    while waiting or current:
        if waiting and len(current) < YEARS_AT_ONCE:
            advance(waiting.popleft(), None)
        before_wave()
        # Each step's tasks are spread evenly over the wave.
        order = sorted(
            (number / len(tasks), year, number)
            for year, (_, tasks) in current.items()
            for number in range(len(tasks))
        )
        doing = "; ".join(each.label for each in current.values())
        label = f"[{len(results)} of {len(years)} years done] {doing}"
        finished = execution.run(
            operator.call, [current[year].tasks[number] for _, year, number in order], label
        )
        for year in list(current):
            advance(
                year, [result for (_, owner, _), result in zip(order, finished, strict=True) if owner == year]
            )
    return [results[year] for year in range(len(years))]
