"""The benchmarks that we know by name, with the rates that Dodge et al. (2021) found in C4.en."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ccaudit_audit.measures.included.contamination.downloads import (
    LAMA_ARCHIVE,
    FromHub,
    FromLama,
    tifu_summaries,
    wikibio_biographies,
)
from ccaudit_core.net.resources import Resource

INPUT_ONLY = "input_only"
INPUT_AND_LABEL = "input_and_label"
"""The paper's term for a field that holds the answer, such as a summary."""
WHOLE_ITEM = "whole_item"
"""A question with its passage, choices and answer."""
_LICENCES = {"amr": "sold by the Linguistic Data Consortium", "gsm8k": "MIT"}
_FETCHED_ONLY_IF_NAMED = ("tifu_short", "tifu_long", "wikibio")  # The largest.


class KnownField(NamedTuple):
    name: str
    kind: str = INPUT_ONLY
    paper_rate: float | None = None
    answer: tuple[str, ...] = ()
    """For a whole item, the names that the field of its answer has in different copies."""


@dataclass(frozen=True)
class KnownBenchmark:
    name: str
    title: str
    reference: str
    """A key of `references.yaml`."""
    split: str
    fields: tuple[KnownField, ...]

    @property
    def fetched_unasked(self) -> bool:
        return self.name not in _FETCHED_ONLY_IF_NAMED

    @property
    def resource(self) -> Resource:
        fetch, megabytes = _DOWNLOADS.get(self.name, (None, None))
        url = LAMA_ARCHIVE if isinstance(fetch, FromLama) else None
        path = f"benchmarks/{'_'.join(filter(None, (self.name, self.split)))}.jsonl.gz"
        licence = _LICENCES.get(self.name, "see its makers' terms")
        return Resource(self.name, path, licence, url, megabytes=megabytes, fetch=fetch)


def _known(name: str, title: str, reference: str, split: str, *fields: KnownField) -> KnownBenchmark:
    return KnownBenchmark(name, title, reference, split, fields)


def _label(name: str, paper_rate: float | None = None) -> KnownField:
    return KnownField(name, INPUT_AND_LABEL, paper_rate)


def _whole(question: str, *answer: str) -> KnownField:
    return KnownField(question, WHOLE_ITEM, answer=answer)


def _glue(title: str, examples: int, split: str = "test", **found: int) -> KnownBenchmark:
    fields = (KnownField(field, INPUT_ONLY, count / examples) for field, count in found.items())
    return _known(title.lower().replace("-", ""), title, "wang2018", split, *fields)


KNOWN = (
    _known("lama_trex", "LAMA T-REx", "petroni2019", "", _label("text", 1585 / 34014)),
    _known("lama_google_re", "LAMA Google-RE", "petroni2019", "", _label("text", 314 / 5528)),
    _known("xsum", "XSum", "narayan2018", "test", _label("summary", 1756 / 11334)),
    _known("tifu_short", "TIFU-short", "kim2018", "", _label("title", 19843 / 79740)),
    _known("tifu_long", "TIFU-long", "kim2018", "", _label("tldr", 790 / 42139)),
    _known("wikibio", "WikiBio", "lebret2016", "test", _label("target_text", 2712 / 72831)),
    _known("amr", "AMR", "banarescu2013", "test", _label("sentence")),
    # The paper does not say which of BoolQ's fields gave its 2.4%.
    _known(
        "boolq", "BoolQ", "clark2019", "test", _whole("question", "answer", "label"), KnownField("passage")
    ),
    _glue("CoLA", 1063, sentence=153),
    _glue("MNLI", 9847, "test_mismatched", hypothesis=1402, premise=1494),
    _glue("MRPC", 1725, sentence1=46, sentence2=46),
    _glue("QNLI", 5463, sentence=2931, question=97),
    _glue("RTE", 3000, sentence1=179, sentence2=325),
    _glue("SST-2", 1821, sentence=200),
    _glue("STS-B", 1379, sentence1=253, sentence2=256),
    _glue("WNLI", 146, sentence1=7, sentence2=3),
    _known("gsm8k", "GSM8K", "cobbe2021", "test", _whole("question", "answer"), _label("answer")),
    _known("mmlu", "MMLU", "hendrycks2021", "test", _whole("question", "answer")),
    _known("hellaswag", "HellaSwag", "zellers2019", "validation", _whole("ctx", "label"), _label("text")),
    _known(
        "truthfulqa", "TruthfulQA", "lin2022", "", _whole("question", "best_answer"), _label("best_answer")
    ),
    # The passage's last word is the answer.
    _known("lambada", "LAMBADA", "paperno2016", "openai_test", _label("text")),
)

_TIFU = "ctr4si/reddit_tifu", "data/tifu_all_tokenized_and_filtered.json.gz"
_WIKIBIO = "michaelauli/wiki_bio", "data/wikipedia-biography-dataset.zip"
# With rough megabytes, to say beforehand how much a run will download. LAMA's two parts come in one archive.
_DOWNLOADS: dict[str, tuple[Callable[[Path], str], float]] = {
    "lama_trex": (FromLama("TREx"), 75),
    "lama_google_re": (FromLama("Google_RE"), 75),
    "xsum": (FromHub("EdinburghNLP/xsum", "data/test-*"), 17),
    "tifu_short": (FromHub(*_TIFU, partial(tifu_summaries, "title", "trimmed_title")), 140),
    "tifu_long": (FromHub(*_TIFU, partial(tifu_summaries, "tldr", "tldr")), 140),
    "wikibio": (FromHub(*_WIKIBIO, wikibio_biographies), 15),
    "boolq": (FromHub("aps/super_glue", "boolq/test-*"), 1.3),
    "cola": (FromHub("nyu-mll/glue", "cola/test-*"), 0.04),
    "mnli": (FromHub("nyu-mll/glue", "mnli/test_mismatched-*"), 1.3),
    "mrpc": (FromHub("nyu-mll/glue", "mrpc/test-*"), 0.3),
    "qnli": (FromHub("nyu-mll/glue", "qnli/test-*"), 0.9),
    "rte": (FromHub("nyu-mll/glue", "rte/test-*"), 0.6),
    "sst2": (FromHub("nyu-mll/glue", "sst2/test-*"), 0.15),
    "stsb": (FromHub("nyu-mll/glue", "stsb/test-*"), 0.1),
    "wnli": (FromHub("nyu-mll/glue", "wnli/test-*"), 0.01),
    "gsm8k": (FromHub("openai/gsm8k", "main/test-*"), 0.4),
    "mmlu": (FromHub("cais/mmlu", "all/test-*"), 3.5),
    "hellaswag": (FromHub("Rowan/hellaswag", "data/validation-*"), 6),
    "truthfulqa": (FromHub("truthfulqa/truthful_qa", "generation/validation-*"), 0.2),
    "lambada": (FromHub("EleutherAI/lambada_openai", "en/test/en.parquet"), 1.2),
}
