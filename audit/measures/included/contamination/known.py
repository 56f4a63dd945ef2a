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
_SEE_SOURCE = "see its makers' terms"
# Roughly, to say beforehand how much a run will download. LAMA's two parts come in one archive.
_MEGABYTES = {
    **{"lama_trex": 75, "lama_google_re": 75, "xsum": 17, "tifu_short": 140, "tifu_long": 140, "wikibio": 15},
    **{
        "cola": 0.04,
        "mnli": 1.3,
        "mrpc": 0.3,
        "qnli": 0.9,
        "rte": 0.6,
        "sst2": 0.15,
        "stsb": 0.1,
        "wnli": 0.01,
    },
    **{"boolq": 1.3, "gsm8k": 0.4, "mmlu": 3.5, "hellaswag": 6, "truthfulqa": 0.2, "lambada": 1.2},
}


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
    fetch: Callable[[Path], str] | None
    licence: str = _SEE_SOURCE
    fetched_unasked: bool = True
    """False for the largest benchmarks, which are downloaded only when they are named."""

    @property
    def resource(self) -> Resource:
        url = LAMA_ARCHIVE if isinstance(self.fetch, FromLama) else None
        path = f"benchmarks/{'_'.join(filter(None, (self.name, self.split)))}.jsonl.gz"
        return Resource(
            self.name, path, self.licence, url, megabytes=_MEGABYTES.get(self.name), fetch=self.fetch
        )


def _label(name: str, paper_rate: float | None = None) -> tuple[KnownField]:
    return (KnownField(name, INPUT_AND_LABEL, paper_rate),)


def _whole(question: str, *answer: str) -> KnownField:
    return KnownField(question, WHOLE_ITEM, answer=answer)


def _glue(title: str, examples: int, split: str = "test", **found: int) -> KnownBenchmark:
    name = title.lower().replace("-", "")
    fields = tuple(KnownField(field, INPUT_ONLY, count / examples) for field, count in found.items())
    return KnownBenchmark(
        name, title, "wang2018", split, fields, FromHub("nyu-mll/glue", f"{name}/{split}-*")
    )


def _tifu(field: str, key: str) -> FromHub:
    posts = "data/tifu_all_tokenized_and_filtered.json.gz"
    return FromHub("ctr4si/reddit_tifu", posts, partial(tifu_summaries, field, key))


KNOWN = (
    KnownBenchmark(
        "lama_trex", "LAMA T-REx", "petroni2019", "", _label("text", 1585 / 34014), FromLama("TREx")
    ),
    KnownBenchmark(
        "lama_google_re",
        "LAMA Google-RE",
        "petroni2019",
        "",
        _label("text", 314 / 5528),
        FromLama("Google_RE"),
    ),
    KnownBenchmark(
        "xsum",
        "XSum",
        "narayan2018",
        "test",
        _label("summary", 1756 / 11334),
        FromHub("EdinburghNLP/xsum", "data/test-*"),
    ),
    KnownBenchmark(
        "tifu_short",
        "TIFU-short",
        "kim2018",
        "",
        _label("title", 19843 / 79740),
        _tifu("title", "trimmed_title"),
        fetched_unasked=False,
    ),
    KnownBenchmark(
        "tifu_long",
        "TIFU-long",
        "kim2018",
        "",
        _label("tldr", 790 / 42139),
        _tifu("tldr", "tldr"),
        fetched_unasked=False,
    ),
    KnownBenchmark(
        "wikibio",
        "WikiBio",
        "lebret2016",
        "test",
        _label("target_text", 2712 / 72831),
        FromHub("michaelauli/wiki_bio", "data/wikipedia-biography-dataset.zip", wikibio_biographies),
        fetched_unasked=False,
    ),
    KnownBenchmark(
        "amr",
        "AMR",
        "banarescu2013",
        "test",
        _label("sentence"),
        None,
        "sold by the Linguistic Data Consortium",
    ),
    # The paper does not say which of BoolQ's fields gave its 2.4%.
    KnownBenchmark(
        "boolq",
        "BoolQ",
        "clark2019",
        "test",
        (_whole("question", "answer", "label"), KnownField("passage")),
        FromHub("aps/super_glue", "boolq/test-*"),
    ),
    _glue("CoLA", 1063, sentence=153),
    _glue("MNLI", 9847, "test_mismatched", hypothesis=1402, premise=1494),
    _glue("MRPC", 1725, sentence1=46, sentence2=46),
    _glue("QNLI", 5463, sentence=2931, question=97),
    _glue("RTE", 3000, sentence1=179, sentence2=325),
    _glue("SST-2", 1821, sentence=200),
    _glue("STS-B", 1379, sentence1=253, sentence2=256),
    _glue("WNLI", 146, sentence1=7, sentence2=3),
    KnownBenchmark(
        "gsm8k",
        "GSM8K",
        "cobbe2021",
        "test",
        (_whole("question", "answer"), *_label("answer")),
        FromHub("openai/gsm8k", "main/test-*"),
        "MIT",
    ),
    KnownBenchmark(
        "mmlu",
        "MMLU",
        "hendrycks2021",
        "test",
        (_whole("question", "answer"),),
        FromHub("cais/mmlu", "all/test-*"),
    ),
    KnownBenchmark(
        "hellaswag",
        "HellaSwag",
        "zellers2019",
        "validation",
        (_whole("ctx", "label"), *_label("text")),
        FromHub("Rowan/hellaswag", "data/validation-*"),
    ),
    KnownBenchmark(
        "truthfulqa",
        "TruthfulQA",
        "lin2022",
        "",
        (_whole("question", "best_answer"), *_label("best_answer")),
        FromHub("truthfulqa/truthful_qa", "generation/validation-*"),
    ),
    # The passage's last word is the answer.
    KnownBenchmark(
        "lambada",
        "LAMBADA",
        "paperno2016",
        "openai_test",
        _label("text"),
        FromHub("EleutherAI/lambada_openai", "en/test/en.parquet"),
    ),
)
