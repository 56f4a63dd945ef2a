"""A gate never passes on what the datasheet did not see, unless one of its conditions accepts that."""

import gzip
import json
from pathlib import Path

import pytest

import ccaudit
from ccaudit_audit.engine.results import Results
from ccaudit_audit.engine.run_record import blank_run
from tests.support.corpora import english_page, random_texts

CLEAN = "personal_data.any_share = 0"
NO_LEAKS = "contamination.contaminated_documents = 0"
PAGES = [{"text": english_page(n), "url": f"https://s{n}.example.org/", "part": n % 2} for n in range(8)]
PRIVATE = {"text": "Write to jo.smith@gmail.com today.", "url": "https://diary.org/", "part": 2}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CCAUDIT_RESOURCES", str(tmp_path / "resources"))
    write("data/a.jsonl", PAGES)
    write("data/README.md", [])


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records).encode()


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else lines(content))


def audit(section="personal_data", out=None, **options):
    return ccaudit.datasheet("data", out, sections=[section], workers=1, **options)


def assert_fails_until_accepted(results, condition, accepting, **options):
    [outcome] = ccaudit.check(results, require=condition, **options).outcomes
    assert not outcome.passed and outcome.found.endswith(f"add the condition {accepting}.")
    assert ccaudit.check(results, require=[condition, accepting], **options)
    too_strict = accepting.replace("<=", "<")
    assert not ccaudit.check(results, require=[condition, too_strict], **options).outcomes[0].passed


def test_one_condition_accepts_all_that_was_not_seen():
    write("data/b.jsonl", [*PAGES, {"content": "Words."}])
    write("data/c.jsonl.tmp", [PRIVATE])
    assert_fails_until_accepted(audit(), CLEAN, "unseen.records <= 1 and unseen.files <= 1")


def test_a_corpus_that_was_seen_whole_passes():
    write("data/empty.jsonl", [])
    assert repr(ccaudit.check(audit(), require=CLEAN)) == f"pass  {CLEAN}: 0"


@pytest.mark.parametrize(
    ("name", "content", "options", "accepting"),
    [
        ("b.jsonl", [*PAGES, {"content": PRIVATE["text"]}], {}, "unseen.records <= 1"),
        ("b.jsonl", lines(PAGES) + lines([PRIVATE])[1:] * 2, {"skip_bad": True}, "unseen.records <= 2"),
        (
            "b.jsonl.gz",
            gzip.compress(lines([*PAGES, PRIVATE]))[:-40],
            {"skip_bad": True},
            "unseen.files <= 1",
        ),
        ("b.jsonl.tmp", [PRIVATE], {}, "unseen.files <= 1"),
        ("post.md", PRIVATE["text"].encode(), {}, "unseen.files <= 1"),
        ("b.jsonl", [PRIVATE], {"where": ["part < 2"]}, "unseen.outside_slice <= 1"),
    ],
    ids=["other field", "bad lines", "cut off", "unfinished", "markdown", "slice"],
)
def test_documents_that_were_not_read(name, content, options, accepting):
    whole = audit()
    write(f"data/{name}", content)
    partial = audit(**options)
    assert_fails_until_accepted(partial, CLEAN, accepting)
    assert_fails_until_accepted(whole, "change.personal_data.any_share <= 0", accepting, against=partial)


def test_what_was_skipped_in_building_a_corpus_is_not_in_it():
    skipped = {"null or missing text, skipped": 3}
    run = blank_run("c") | {"irregular_records": skipped, "manifest": {"read_log": {"counts": skipped}}}
    assert ccaudit.check(Results(run, audit().sections), require=CLEAN)


def test_documents_that_an_instrument_sets_aside():
    german = "Wenn man die Katze sucht, findet man die Tür meistens schon offen, und die Küche ist leer."
    write("data/b.jsonl", [{"text": german}])
    write("list.txt", b"paper.com")
    listed = audit("domain_lists", domain_lists=["x=list.txt"])
    assert_fails_until_accepted(listed, "domain_lists.x.kept.documents = 0", "unseen.domain_lists <= 1")
    assert ccaudit.check(listed, require="overview.documents = 9")
    assert_fails_until_accepted(audit("sentiment"), "sentiment.negative <= 99", "unseen.sentiment <= 1")
    copies = audit("duplicates")
    assert_fails_until_accepted(copies, "duplicates.url_surplus = 0", "unseen.duplicates <= 1")
    assert ccaudit.check(copies, require="duplicates.text_surplus = 0")


def test_benchmarks_that_could_not_be_had():
    items = [{"question": text, "answer": "4"} for text in random_texts(3, 16)]
    write("quiz.jsonl", items)
    quiz = "gsm8k_hard=quiz.jsonl:question"
    named = audit("contamination", benchmarks=["gsm8k", quiz])
    assert_fails_until_accepted(named, NO_LEAKS, "unseen.benchmarks <= 1")
    assert not ccaudit.check(named, require="contamination.gsm8k.leaked = 0")
    assert ccaudit.check(named, require="contamination.gsm8k_hard.leaked = 0")

    own = audit("contamination", benchmarks=[quiz])
    [outcome] = ccaudit.check(own, require=NO_LEAKS).outcomes
    assert outcome.passed and outcome.found.endswith("known benchmarks that could not be had")

    write("resources/benchmarks/gsm8k_test.jsonl", items)
    usual = audit("contamination")
    assert "mmlu" in ccaudit.check(usual, require=NO_LEAKS).outcomes[0].found
    assert not ccaudit.check(usual, require=NO_LEAKS)
    assert ccaudit.check(audit("contamination", benchmarks=["gsm8k"]), require=NO_LEAKS)
    fewer = ccaudit.check(
        own,
        require="change.contamination.leaked <= 0",
        against=audit("contamination", benchmarks=["gsm8k", quiz]),
    )
    assert not fewer and "only the earlier datasheet looked for gsm8k_test" in repr(fewer)

    write("quiz.jsonl", [*items, {"prompt": "Under another name."}])
    assert_fails_until_accepted(
        audit("contamination", benchmarks=[quiz]), NO_LEAKS, "unseen.contamination <= 1"
    )


def test_a_zero_from_a_part_is_no_zero():
    for number in range(19):
        write(f"data/{number}.jsonl", PAGES)
    part = audit(read="10%")
    assert part.facts["personal_data"]["any_share"] == 0
    conditions = [
        CLEAN,
        "personal_data.any_share < 5%",
        "personal_data.any_documents = 0",
        "overview.documents > 50",
    ]
    assert ccaudit.check(part, require=conditions).table["passed"].tolist() == [False, False, False, True]


def test_a_zero_from_a_sample_is_no_zero():
    write("data/a.jsonl", [{"text": text} for text in random_texts(60, 30)])
    for section, fact, options in (
        ("near_duplicates", "near_duplicates.share", {}),
        ("exclusions", "exclusions.excluded", {"filters": [keeps_all]}),
    ):
        assert ccaudit.check(audit(section, **options), require=f"{fact} = 0")
        assert not ccaudit.check(audit(section, sample=40, **options), require=f"{fact} = 0")


def keeps_all(text):
    return True


def test_results_of_the_first_release_are_still_checked():
    stored = Path(__file__).parents[2] / "formats/version_1/datasheet"
    assert ccaudit.check(stored, require=["overview.documents > 0", "unseen.records = 0"])
    assert not ccaudit.check(stored, require="contamination.long_matched < 1000")
