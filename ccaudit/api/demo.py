"""The whole pipeline on made-up pages."""

from typing import Literal, overload

from audit.results import Results
from ccaudit.api.collect import collect
from ccaudit.api.datasheet import datasheet as write_datasheet
from ccaudit_core.progress import log
from ccaudit_core.scratch import temporary_folder
from ccaudit_core.storage import PathLike, locate
from collect.demo.crawl import write_crawls
from collect.demo.folders import refuse_others_work
from collect.demo.prose import MATERIAL
from collect.study.reading import load_study

STUDY = MATERIAL / "study.yaml"
BLOCKLIST = MATERIAL / "made_up_blocklist.txt"
BENCHMARKS = [f"{MATERIAL / 'made_up_quiz.jsonl'}:{field}" for field in ("question", "answer")]


@overload
def demo(folder: PathLike = ".", *, datasheet: Literal[True] = True, workers: int | None = 1) -> Results: ...
@overload
def demo(folder: PathLike = ".", *, datasheet: bool, workers: int | None = 1) -> Results | None: ...
def demo(folder: PathLike = ".", *, datasheet: bool = True, workers: int | None = 1) -> Results | None:
    """Collect `corpus/` from a made-up crawl and write its `datasheet/`, both in `folder`, with no network.

    Returns the datasheet's results. With `datasheet=False` it only collects, and returns None.
    """
    corpus, out = locate(folder) / "corpus", locate(folder) / "datasheet"
    refuse_others_work(corpus, out if datasheet else None)
    study = load_study(STUDY)
    with temporary_folder() as crawl:
        log.info("Making up a small crawl")
        write_crawls(crawl, {year: each.id for year, each in study.crawls.items()}, study.seed)
        collect(corpus, study=STUDY, source=crawl, blocklist=BLOCKLIST, workers=workers, offline=True)
    if not datasheet:
        return None
    return write_datasheet(corpus, out, benchmarks=BENCHMARKS, workers=workers, offline=True)
