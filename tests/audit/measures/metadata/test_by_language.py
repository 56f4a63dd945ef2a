"""The table by language, against counts planted in a made-up run, and gates on its rows."""

import gzip
import json
from collections import Counter

import pytest

import ccaudit
from tests.support.outputs import body_sentences, finding_of, listed, sentences

TEXTS = {
    "deu_Latn": "Die Kinder spielen heute im Garten, weil die Sonne scheint und es nicht regnet.",
    "cmn_Hani": "今天天气很好，孩子们在花园里玩耍，我们一起去图书馆看书，然后回家吃饭。",
    "eng_Latn": "The children are playing in the garden with their friends, because they like the sun.",
}
KEPT = {"deu_Latn": 40, "cmn_Hani": 30, "eng_Latn": 10}
REMOVED = {"deu_Latn": (10, 30), "cmn_Hani": (10, 0), "eng_Latn": (0, 5), "fi": (3, 0), "sv": (2, 0)}


def write(path, texts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), "utf-8")


def texts_of(language, count, start=0):
    return [f"{TEXTS.get(language, 'x')} {number}" for number in range(start, start + count)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    for language, count in KEPT.items():
        texts = texts_of(language, count)
        if language == "deu_Latn":
            texts[:4] = [texts[0] + " anna@schule.de"] * 4
        write(folder / "output" / language / "train" / "0.jsonl", texts)
    for language, counts in REMOVED.items():
        for stage, count in zip(("1_lid", "2_quality"), counts, strict=True):
            if count:
                write(folder / "removed" / language / stage / "0.jsonl", texts_of(language, count, 100))
    return folder


def audited(corpus, *sections, **options):
    return ccaudit.datasheet(corpus, out=None, sections=["by_language", *sections], workers=1, **options)


@pytest.fixture(scope="module")
def results(run):
    return audited(run / "output", "languages", excluded=[run / "removed"])


def test_each_language_has_its_planted_counts(results):
    table = results.tables["by_language"].set_index("language")
    assert table["documents"].to_dict() == KEPT | {"fi": 0, "sv": 0}
    assert table["removed"].to_dict() == {language: sum(counts) for language, counts in REMOVED.items()}
    assert table.loc["cmn_Hani", "bytes"] == len("".join(texts_of("cmn_Hani", 30)).encode())
    german = table.loc["deu_Latn", ["name", "duplicates", "personal_data_share", "removal_rate"]]
    assert german.tolist() == ["German", 3, 0.1, 0.5]
    stages = results.tables["by_language_stages"].query("language == 'deu_Latn'")
    assert stages[["stage", "judged", "removed"]].to_numpy().tolist() == [
        ["1_lid", 80, 10],
        ["2_quality", 70, 30],
    ]
    assert set(results.tables["languages"]["language"]) == {"de", "zh", "en"}


def test_the_findings_and_their_searches(run, results):
    said = sentences(results, "by_language")
    assert said["multilingual"] == (
        "The corpus holds 3 languages. German has the most text. Its 40 documents hold 44.8% of all "
        "bytes of text. Filtering removed 50.0% of the German documents, but 25.0% of the Chinese "
        "ones. Those are the highest and lowest rates among the languages that began with 30 "
        "documents or more, and kept some."
    )
    assert said["lost"] == (
        "Before filtering, there were 5 languages. Filtering removed 2 of them entirely (5 documents)."
    )
    excluded = ["--excluded", str(run / "removed")]
    assert listed(run / "output", finding_of(results, "multilingual"), *excluded) == 40
    assert listed(run / "output", finding_of(results, "lost"), *excluded) == 5


def test_languages_that_filtering_erased_are_in_the_body(results):
    assert (
        "Before filtering, there were 5 languages. Filtering removed 2 of them entirely (5 documents)."
    ) in body_sentences(results)


def test_what_was_not_judged_is_never_zero(results):
    table = results.tables["by_language"].set_index("language")
    assert table.loc["cmn_Hani", ["adult", "adult_share"]].tolist() == [0, 0]
    assert table.loc["deu_Latn", ["adult", "adult_share"]].isna().all()
    shown = results.sections["by_language"].shown(results)["largest_languages"].set_index("name")
    assert shown.loc["German", "adult_share"] == "not judged"
    assert shown.index[-1] == "2 others"
    assert shown.loc[shown.index[-1], ["documents", "removed_0", "rate_0"]].tolist() == [0, 5, 1]


@pytest.mark.parametrize(
    ("condition", "passes", "found"),
    [
        ("breakdown.deu_Latn.personal_data_share < 5%", False, "10%"),
        ("breakdown.cmn_Hani.personal_data_share < 5%", True, "0%"),
        ("by_language.German.documents = 40", True, "40"),
        ("by_language_stages.deu_Latn.1_lid.removal_rate < 20%", True, "12.5%"),
        ("by_language_stages.deu_Latn.removal_rate < 20%", False, "42.8571% for deu_Latn 2_quality"),
        ("breakdown.cmn_Hani.adult = 0", True, "0"),
        ("breakdown.deu_Latn.adult = 0", False, "the datasheet gives no value"),
        ("breakdown.fra_Latn.documents > 0", False, "has no row fra_Latn. It has deu_Latn, cmn_Hani"),
        ("languages.de.documents = 40", True, "40"),
    ],
)
def test_a_gate_names_one_language(results, condition, passes, found):
    (outcome,) = ccaudit.check(results, require=[condition]).outcomes
    assert (outcome.passed, found in outcome.found) == (passes, True), outcome.found


def test_a_gate_on_adult_pages_must_accept_those_not_judged(tmp_path):
    write(tmp_path / "zh/0.jsonl", texts_of("cmn_Hani", 40) + texts_of("deu_Latn", 2))
    write(tmp_path / "de/0.jsonl", texts_of("deu_Latn", 3))
    results = audited(tmp_path, "adult")
    for condition in ("breakdown.zh.adult = 0", "adult.flagged_documents = 0"):
        assert "did not see 5 documents not judged" in str(ccaudit.check(results, require=[condition]))
        assert ccaudit.check(results, require=[condition, "unseen.adult <= 5"]).ok


def test_a_breakdown_that_was_asked_for_agrees(run, results):
    asked = audited(run / "output", "breakdown", excluded=[run / "removed"], by=["language"])
    columns = ["documents", "tokens", "bytes", "duplicates", "personal_data", "judged", "removed"]
    theirs = asked.tables["breakdown"].set_index("value").loc[list(KEPT), columns]
    assert theirs.equals(results.tables["by_language"].set_index("language").loc[list(KEPT), columns])
    assert ccaudit.check(asked, require=["breakdown.deu_Latn.median_tokens > 5"]).ok


@pytest.mark.parametrize(("english", "expected"), [(10, {"de": 40, "en": 10}), (4, None)])
def test_without_a_stated_language_the_detector_needs_enough_of_another(tmp_path, english, expected):
    write(tmp_path / "0.jsonl", texts_of("deu_Latn", 40) + texts_of("eng_Latn", english))
    table = audited(tmp_path).tables.get("by_language")
    assert expected == (None if table is None else table.set_index("language")["documents"].to_dict())
    assert table is None or "removed" not in table  # Nobody asked for C4's what-if.


def test_a_part_that_was_read_is_scaled_up(tmp_path):
    for number in range(40):
        language = "de" if number % 2 else "zh"
        write(tmp_path / language / f"{number}.jsonl", [TEXTS["deu_Latn"]] * 10)
    results = audited(tmp_path, read="50%")
    table = results.tables["by_language"]
    assert table["documents"].sum() == 400 > table["documents_read"].sum()
    assert table["duplicate_share"].min() > 0.9
    assert "not measured" in str(ccaudit.check(results, require=["breakdown.de.duplicate_share > 1%"]))


def test_a_real_run_against_its_own_files(shared):
    run = shared / "multilingual-run"
    results = audited(run / "output", excluded=[run / "removed"])
    lines = Counter()
    for file in run.glob("removed/*/*/*.gz"):
        lines[file.parts[-3], file.parts[-2]] += gzip.decompress(file.read_bytes()).count(b"\n")
    stages = results.tables["by_language_stages"].query("removed > 0")
    assert stages.set_index(["language", "stage"])["removed"].to_dict() == lines


def test_blank_texts_are_no_copies_in_any_table(tmp_path):
    write(tmp_path / "de/0.jsonl", [*texts_of("deu_Latn", 8), *texts_of("deu_Latn", 2), "", "", " ", " "])
    write(tmp_path / "zh/0.jsonl", texts_of("cmn_Hani", 5))
    results = audited(tmp_path, "breakdown", "duplicates", by=["language"])
    assert results.facts["duplicates"]["text_surplus"] == 2
    for name in ("by_language", "breakdown"):
        assert sorted(results.tables[name]["duplicates"]) == [0, 2]
