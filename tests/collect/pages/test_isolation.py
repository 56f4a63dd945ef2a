import multiprocessing
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ccaudit_collect.pages import isolation
from ccaudit_collect.pages.examine import examine
from ccaudit_collect.pages.isolation import examine_isolated
from ccaudit_collect.study.reading import load_study
from tests.support.page_material import ADHD, PROSE, page

SETTINGS = load_study(None).pages


@dataclass(frozen=True)
class Trap:
    """A term whose search goes wrong as a parser might."""

    name: str

    def spans(self, text):
        if self.name == "hang":
            re.match("(a+)+b", "a" * 100)
        if self.name == "crash":
            os._exit(139)
        print("noise on standard output")
        raise RecursionError


@dataclass(frozen=True)
class HeldUpOnce:
    """A term whose first search outlasts the limit, as when the machine is paused."""

    mark: Path
    name: str = "adhd"

    def spans(self, text):
        if not self.mark.exists():
            self.mark.touch()
            time.sleep(600)
        return ADHD.spans(text)


def failure_of(trap, settings=SETTINGS):
    return examine_isolated(page(), [Trap(trap)], settings).details["extraction_failed"]


def test_a_page_that_hangs_crashes_or_raises_costs_only_itself():
    assert (
        failure_of("hang", SETTINGS.model_copy(update={"seconds_per_page": 0.5}))
        == "took more than 0.5 seconds"
    )
    assert failure_of("crash") == "crashed the extractor"
    assert failure_of("raise") == "raised RecursionError"
    assert examine_isolated(page(), [ADHD], SETTINGS) == examine(page(), [ADHD], SETTINGS)


def test_a_page_is_not_blamed_for_one_pause_of_the_machine(tmp_path):
    term = HeldUpOnce(tmp_path / "paused")
    verdict = examine_isolated(page(), [term], SETTINGS.model_copy(update={"seconds_per_page": 2}))
    assert term.mark.exists() and verdict.validated_terms == ("adhd",)


def test_a_child_killed_while_idle_costs_no_page_and_threads_get_their_own_answers():
    examine_isolated(page(), [ADHD], SETTINGS)
    for child in isolation._idle:
        child._process.kill()
    pages = [page([*PROSE, f"This is page number {number} of the set."]) for number in range(6)]
    with ThreadPoolExecutor(2) as threads:
        verdicts = list(threads.map(lambda each: examine_isolated(each, [ADHD], SETTINGS), pages))
    assert verdicts == [examine(each, [ADHD], SETTINGS) for each in pages]


def test_it_works_in_a_spawned_daemon_as_a_dask_worker_is():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(examine_isolated, (page(), [ADHD], SETTINGS)).validated_terms == ("adhd",)
