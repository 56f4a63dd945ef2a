import random
import re
from collections import Counter

import pytest

from ccaudit_audit.engine.finding import CONTEXT, Weight
from ccaudit_core.errors import InputError
from tests.support.changed_results import with_facts
from tests.support.corpora import random_texts
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import json_lines, measure, real_texts, write_corpus


def contamination(folder, texts, examples, field="q"):
    corpus = write_corpus(folder / "corpus.jsonl", texts)
    benchmark = write_corpus(folder / "my.quiz.jsonl", [{"q": example} for example in examples])
    return measure(corpus, "contamination", benchmarks=[f"my.quiz={benchmark}:{field}"])


def found_examples(results):
    return sorted(set(results.tables["contamination_documents"]["example"]))


def plain(text):
    return re.findall(r"[^\W_]+", text.lower())


def test_case_punctuation_curly_quotes_and_treebank_tokens_do_not_hide_a_match(tmp_path):
    texts = ["He said: “It’s fine (really), we didn’t go.”", "I cannot pay £5!", "they were n't there ."]
    examples = [
        "it 's fine -lrb- really -rrb- , we did n't go .",
        "IT'S FINE; REALLY",
        "i can not pay # 5 .",
        "they were n't there .",
    ]
    assert found_examples(contamination(tmp_path, texts, examples)) == [1, 2, 3, 4]


def test_no_match_inside_words_across_documents_or_for_nothing(tmp_path):
    results = contamination(
        tmp_path, ["the cathedral door", "was open"], ["the cat", "door was open", "...", None]
    )
    assert results.tables["contamination"].iloc[0, :5].tolist() == ["my.quiz", "q", 2, 0, 0]
    assert results.facts["contamination"]["without_text"] == 2


def test_short_items_and_repeated_items_are_counted(tmp_path):
    seven, eight = "one two three four five six seven", "one two three four five six seven eight"
    row = (
        contamination(tmp_path, [eight, eight], [seven, eight, eight, "nine"]).tables["contamination"].iloc[0]
    )
    assert row[["matched", "rate", "short_examples", "short_matched", "long_matched"]].tolist() == [
        3,
        0.75,
        2,
        1,
        2,
    ]
    assert row[["distinct", "leaked", "leaked_rate"]].tolist() == [3, 1, 1 / 3]


def test_matching_documents_are_listed_without_secrets(tmp_path):
    page = {"text": "Some question here.", "url": "https://me:secret@example.org/a?token=1"}
    listed = contamination(tmp_path, [page, "other"], ["some question"]).tables["contamination_documents"]
    assert listed[["example", "documents_matching", "site"]].values.tolist() == [[1, 1, "example.org"]]


def test_exact_and_13_gram_counts_equal_their_definitions(tmp_path):
    rng = random.Random(5)
    texts = [" ".join(rng.choices("ab", k=rng.randint(0, 40))) for _ in range(60)]
    examples = [" ".join(rng.choices("ab", k=rng.randint(1, 22))) for _ in range(400)]

    def occurs(words):
        return any(f" {' '.join(words)} " in f" {text} " for text in texts)

    exact = [occurs(plain(example)) for example in examples]
    ngrams = {
        each: {tuple(plain(each)[i : i + 13]) for i in range(len(plain(each)) - 12)} for each in examples
    }
    holders = Counter(ngram for held in ngrams.values() for ngram in held)
    loose = [
        occurs(plain(each)) or any(occurs(ngram) and holders[ngram] < 5 for ngram in ngrams[each])
        for each in examples
    ]
    results = contamination(tmp_path, texts, examples)
    assert found_examples(results) == [number for number, hit in enumerate(exact, 1) if hit]
    assert sum(exact) < results.facts["contamination"]["ngram_matched"] == sum(loose) < len(examples)


def test_real_benchmarks_in_real_c4_equal_a_plain_search(resources):
    texts = real_texts(corpus := resources / "c4/en-validation-head.json.gz")
    starts = {}
    for words in map(plain, texts):
        for at, word in enumerate(words):
            starts.setdefault(word, []).append((words, at))

    def occurs(example):
        if example == "−4 +  ( −3 )=":  # The pages hold its words, "4 3", only as scores and decimals.
            return False
        words = plain(re.sub(r"-[lr]rb-", " ", example).replace(" n't", "n't"))
        shift = min(range(len(words)), key=lambda at: len(starts.get(words[at], ())), default=None)
        places = [] if shift is None else starts.get(words[shift], ())
        return any(at >= shift and text[at - shift : at - shift + len(words)] == words for text, at in places)

    results = measure(corpus, "contamination")
    table = results.tables["contamination"]
    assert table["benchmark"].nunique() == len(list(resources.glob("benchmarks/*")))
    assert table["matched"].sum() > 0
    for row in table.itertuples():
        examples = [
            record[row.field]
            for record in json_lines(resources / f"benchmarks/{row.benchmark}.jsonl.gz")
            if plain(record[row.field])
        ]
        assert (row.examples, row.matched) == (len(examples), sum(map(occurs, examples))), row.benchmark
    assert results.facts["contamination"]["leaked"] <= 1 < results.facts["contamination"]["by_chance"]
    assert set(table.dropna(subset="paper_rate")["benchmark"]).isdisjoint(
        {"wnli_test_partial", "xsum_test_tokenized"}
    )
    missing = [each["benchmark"] for each in results.facts["contamination"]["not_measured"]]
    assert missing == ["tifu_short", "tifu_long", "wikibio", "amr"]


def test_a_name_narrows_the_known_benchmarks(resources, tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl", ["Bill whistled past the house."])
    table = measure(corpus, "contamination", benchmarks=["CoLA", "SST-2"]).tables["contamination"]
    assert table[["benchmark", "matched"]].values.tolist() == [["cola_test", 1], ["sst2_test", 0]]


def test_a_field_that_holds_the_answer_is_kept_apart(tmp_path):
    assert (
        contamination(tmp_path, ["x"], ["x"], "q=label").tables["contamination"]["kind"][0]
        == "input_and_label"
    )


def test_with_no_benchmark_nothing_is_reported_as_zero(tmp_path):
    results = measure(write_corpus(tmp_path / "corpus.jsonl", ["x"]), "contamination")
    assert "--benchmark" in results.sections["contamination"].not_measured.command
    assert "contamination" not in results.tables


def test_a_wrong_field_or_name_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"my.quiz.jsonl: no field is named question.*q"):
        contamination(tmp_path, ["x"], ["x"], "question")
    with pytest.raises(InputError, match="the field q holds no text"):
        contamination(tmp_path, ["x"], ["", None])
    with pytest.raises(InputError, match="FILE:FIELD"):
        measure(tmp_path / "corpus.jsonl", "contamination", benchmarks=["nonesuch"])


def test_a_benchmark_states_its_own_encoding(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl", ["Un café noir"])
    (tmp_path / "quiz.csv").write_bytes("Question;Note\ncafé noir;1\n".encode("cp1252"))

    def matched(encoding):
        benchmark = f"{tmp_path / 'quiz.csv'}{encoding}:question"
        return measure(corpus, "contamination", benchmarks=[benchmark]).facts["contamination"]["matched"]

    with pytest.raises(InputError, match=r"line 2: the text is not UTF-8.* quiz.csv@cp1252"):
        matched("")
    with pytest.raises(InputError, match="stated encoding is not known"):
        matched("@klingon")
    assert matched("@cp1252") == 1


@pytest.mark.parametrize(
    ("item", "page"),
    [
        (
            "Hà Nội nằm bên bờ con sông nào của miền Bắc?",
            "Ha\u0300 No\u0323\u0302i na\u0306\u0300m bên bờ con sông nào của miền Bắc",
        ),
        (
            "The first official flight left the northern airfield early",
            "The ﬁrst oﬃcial ﬂight left the north\xadern airﬁeld early",
        ),
        (
            "一辆火车每小时行驶八十公里，三小时以后它离车站有多远",
            "请看例题一辆火车每小时行驶八十公里，三小时以后它离车站有多远并作答",
        ),
        (
            "[header] How to season a skillet [title] Scrub it with coarse salt.",
            "How to season a skillet\nScrub it with coarse salt.",
        ),
        (
            "Maria packs 3*4 = <<3*4=12>>12 apples before breakfast.\n#### 12",
            "Maria packs 3*4 = 12 apples before breakfast.",
        ),
        (
            {"text": ["Which harbour shelters the fishing fleet during winter storms?"], "start": [3]},
            "Which harbour shelters the fishing fleet during winter storms",
        ),
    ],
)
def test_scripts_markup_and_structure_hide_no_leak(tmp_path, item, page):
    facts = contamination(tmp_path, [page], [item]).facts["contamination"]
    assert (facts["matched"], facts["short_examples"], facts["leaked"]) == (1, 0, 1)


def test_a_field_that_is_not_text_is_refused_with_its_parts(tmp_path):
    with pytest.raises(InputError, match=r"the field q is not text.*q\.stem, q\.level"):
        contamination(tmp_path, ["x"], [{"stem": "Which river?", "level": 2}])


def test_wording_that_many_items_share_is_no_match(tmp_path):
    template = "Write out a complete table of values for this formula and state whether it always holds:"
    items = [f"{template} p{number} and q{number}" for number in range(30)]
    facts = contamination(tmp_path, [f"{template} r or s", items[7]], items).facts["contamination"]
    assert (facts["matched"], facts["near_matched"], facts["ngram_matched"], facts["leaked"]) == (1, 1, 1, 1)


@pytest.mark.parametrize(
    ("leaked", "found", "holders"),
    [
        (3, "the answers to 3 of its 10 test items (30.0%)", "3 documents"),
        (1, "the answer to 1 of its 10 test items (10.0%)", "1 document"),
    ],
)
def test_a_leak_of_a_label_field_is_one_of_answers(tmp_path, leaked, found, holders):
    items = random_texts(10, words=20, seed=5)
    results = contamination(tmp_path, [*items[:leaked], *random_texts(34)], items, "q=label")
    assert sentences(results, "contamination")["worst_leak"] == (
        f"The benchmark my.quiz has leaked into the corpus. We found {found}, word for word or nearly. "
        f"Text from the benchmark turns up in {holders}. The items are counted by their field q."
    )


def test_findings_and_their_documents(tmp_path):
    items = random_texts(9, words=20, seed=5)
    texts = [*items[:3], *items[:2], "Yes, it is. Not so.", *random_texts(34)]
    results = contamination(tmp_path, texts, [*items, "it is", "not so", *["..."] * 4])
    assert sentences(with_facts(results, "contamination", not_measured=[]), "contamination") == {
        "worst_leak": (
            "The benchmark my.quiz has leaked into the corpus. We found 3 of its 11 test items (27.3%), "
            "word for word or nearly. Text from the benchmark turns up in 5 documents. The items are "
            "counted by their field q."
        ),
        "holders": "5 of 40 documents (12.5%) hold a test item of the 1 benchmark that we looked for.",
        "by_chance": "We put the exact match of 2 items down to chance: "
        "the wording is too short or too common to show copying.",
        "without_text": "Every count leaves out 4 items with no text.",
    }
    quiz = ("--benchmark", f"my.quiz={tmp_path / 'my.quiz.jsonl'}:q")
    assert finding_of(results, "worst_leak").weight == Weight("leak", 3 / 11)
    for kind in ("worst_leak", "holders"):
        assert listed(tmp_path / "corpus.jsonl", finding_of(results, kind), *quiz) == 5

    [top] = results.facts["contamination"]["worst"]
    two = with_facts(results, "contamination", worst=[top | {"leaked": 2}])
    assert finding_of(two, "worst_leak").weight == CONTEXT
    missing = [{"benchmark": name, "command": "ccaudit"} for name in ("amr", "wikibio")]
    clean = with_facts(results, "contamination", worst=[], by_chance=0, without_text=0, not_measured=missing)
    assert sentences(clean, "contamination") == {
        "no_leaks": "We looked for the test items of 1 benchmark, and found none in the 40 documents. "
        "Very short items could have been missed.",
        "not_at_hand": "These benchmarks were not measured, since they were not downloaded: amr and wikibio. "
        "To measure one, name it while online, or give its file as FILE:FIELD:",
    }
