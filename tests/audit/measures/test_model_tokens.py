import json

import pandas as pd
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import ccaudit
from tests.support.samples import measure, write_corpus

PAGES = [
    {"text": "abc abc", "url": "https://a.example.org/"},
    {"text": "ab 中文 c", "url": "https://b.example.org/"},
    {"text": "cccccccc", "url": "https://example.net/"},
    {"text": "", "url": "https://example.net/empty"},
]


def write_tokenizer(path):
    """Joins `ab` and takes any other character alone. It also asks for what must not change a count."""
    vocabulary = {token: number for number, token in enumerate(["?", "<s>", "a", "b", "c", "ab"])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("a", "b")], unk_token="?", dropout=0.9))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    tokenizer.enable_truncation(3)
    tokenizer.enable_padding(length=3)
    path.parent.mkdir(exist_ok=True)
    tokenizer.save(str(path))
    return path


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("model") / "pages.jsonl", PAGES)


def test_counts_are_of_whole_documents_overall_and_by_site_and_domain(corpus, tmp_path):
    tokenizer = write_tokenizer(tmp_path / "model/tokenizer.json")
    out = tmp_path / "out"
    ccaudit.datasheet(corpus, out, sections=["sources"], tokenizer=tokenizer.parent, workers=1)
    overview, sites, domains = (
        pd.read_csv(out / f"tables/{name}.csv") for name in ("overview", "sites", "domains")
    )
    assert overview[["tokens", "model_tokens"]].values.tolist() == [[6, 16]]
    assert dict(sites[["site", "model_tokens"]].values) == {
        "a.example.org": 4,
        "b.example.org": 4,
        "example.net": 8,
    }
    assert dict(domains[["domain", "model_tokens"]].values) == {"example.org": 8, "example.net": 8}
    card = (out / "card/README.md").read_text()
    assert "spaCy" in card
    assert "`tokenizer.json` gives 16 tokens" in card


def test_a_model_that_was_fetched_before_needs_no_network(corpus, tmp_path, monkeypatch):
    (tmp_path / "tokenizers/maker").mkdir(parents=True)
    write_tokenizer(tmp_path / "tokenizers/maker/model/tokenizer.json")
    monkeypatch.setenv("CCAUDIT_RESOURCES", str(tmp_path))
    facts = measure(corpus, "overview", tokenizer="maker/model").facts["overview"]
    assert (facts["tokenizer"], facts["model_tokens"]) == ("maker/model", 16)


def test_without_a_tokenizer_there_is_no_such_column(corpus):
    assert "model_tokens" not in measure(corpus, "overview").tables["overview"]


def test_what_is_no_tokenizer_stops_the_run(corpus, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"vocab_size": 3}))
    for typed, message in {
        tmp_path / "config.json": "this is no tokenizer",
        "tokeniser.json": "no such file",
        "no-such-model": "HF_TOKEN",
    }.items():
        with pytest.raises(ccaudit.InputError, match=message):
            measure(corpus, "overview", tokenizer=typed, offline=True)
