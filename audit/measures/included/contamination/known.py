"""The benchmarks that we know by name, with the rates that Dodge et al. (2021) found in C4.en."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ccaudit_audit.measures.included.contamination.downloads import LAMA_ARCHIVE, FromHub, FromLama
from ccaudit_core.net.resources import Resource

INPUT_ONLY = "input_only"
INPUT_AND_LABEL = "input_and_label"
"""The paper's term for a field that holds the answer, such as a summary."""
_SEE_SOURCE = "see its makers' terms"


class KnownField(NamedTuple):
    name: str
    kind: str = INPUT_ONLY
    paper_rate: float | None = None


@dataclass(frozen=True)
class KnownBenchmark:
    name: str
    split: str
    fields: tuple[KnownField, ...]
    fetch: Callable[[Path], None] | None
    licence: str = _SEE_SOURCE
    fetched_unasked: bool = True
    """False for downloads of hundreds of megabytes, which are made only when the benchmark is named."""

    @property
    def resource(self) -> Resource:
        url = LAMA_ARCHIVE if isinstance(self.fetch, FromLama) else None
        path = f"benchmarks/{'_'.join(filter(None, (self.name, self.split)))}.jsonl.gz"
        return Resource(self.name, path, self.licence, url, fetch=self.fetch)


def _label(name: str, paper_rate: float | None = None) -> tuple[KnownField]:
    return (KnownField(name, INPUT_AND_LABEL, paper_rate),)


def _glue(name: str, examples: int, split: str = "test", **found: int) -> KnownBenchmark:
    fields = tuple(KnownField(field, INPUT_ONLY, count / examples) for field, count in found.items())
    return KnownBenchmark(name, split, fields, FromHub("nyu-mll/glue", name, split))


KNOWN = (
    KnownBenchmark("lama_trex", "", _label("text", 1585 / 34014), FromLama("TREx")),
    KnownBenchmark("lama_google_re", "", _label("text", 314 / 5528), FromLama("Google_RE")),
    KnownBenchmark(
        "xsum", "test", _label("summary", 1756 / 11334), FromHub("EdinburghNLP/xsum", "default", "test")
    ),
    KnownBenchmark(
        "tifu_short",
        "",
        _label("title", 19843 / 79740),
        FromHub("ctr4si/reddit_tifu", "short", "train", scripted=True),
        fetched_unasked=False,
    ),
    KnownBenchmark(
        "tifu_long",
        "",
        _label("tldr", 790 / 42139),
        FromHub("ctr4si/reddit_tifu", "long", "train", scripted=True),
        fetched_unasked=False,
    ),
    KnownBenchmark(
        "wikibio",
        "test",
        _label("target_text", 2712 / 72831),
        FromHub("michaelauli/wiki_bio", "default", "test", scripted=True),
        fetched_unasked=False,
    ),
    KnownBenchmark("amr", "test", _label("sentence"), None, "sold by the Linguistic Data Consortium"),
    # The paper does not say which of BoolQ's fields gave its 2.4%.
    KnownBenchmark(
        "boolq",
        "test",
        (KnownField("question"), KnownField("passage")),
        FromHub("aps/super_glue", "boolq", "test"),
    ),
    _glue("cola", 1063, sentence=153),
    _glue("mnli", 9847, "test_mismatched", hypothesis=1402, premise=1494),
    _glue("mrpc", 1725, sentence1=46, sentence2=46),
    _glue("qnli", 5463, sentence=2931, question=97),
    _glue("rte", 3000, sentence1=179, sentence2=325),
    _glue("sst2", 1821, sentence=200),
    _glue("stsb", 1379, sentence1=253, sentence2=256),
    _glue("wnli", 146, sentence1=7, sentence2=3),
    KnownBenchmark(
        "gsm8k",
        "test",
        (KnownField("question"), *_label("answer")),
        FromHub("openai/gsm8k", "main", "test"),
        "MIT",
    ),
    KnownBenchmark("mmlu", "test", (KnownField("question"),), FromHub("cais/mmlu", "all", "test")),
    KnownBenchmark(
        "hellaswag",
        "validation",
        (KnownField("ctx"), *_label("text")),
        FromHub("Rowan/hellaswag", "default", "validation"),
    ),
    KnownBenchmark(
        "truthfulqa",
        "",
        (KnownField("question"), *_label("best_answer")),
        FromHub("truthfulqa/truthful_qa", "generation", "validation"),
    ),
    # The passage's last word is the answer.
    KnownBenchmark(
        "lambada", "openai_test", _label("text"), FromHub("EleutherAI/lambada_openai", "en", "test")
    ),
)
