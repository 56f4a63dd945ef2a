from tests.support.corpora import measure, write_corpus
from tests.support.outputs import finding_of, listed, sentences


def corpus_with(folder, licences):
    records = [
        {"text": "word " * (30 if licence == "MIT" else 10), "url": f"https://site{n}.org/"}
        | {"metadata": {"license": licence}}
        for n, licence in enumerate(licences)
    ]
    return write_corpus(folder / "pages", records, files=2)


def test_text_is_counted_under_each_licence(tmp_path):
    corpus = corpus_with(tmp_path, ["CC-BY-4.0"] * 40 + ["MIT"] * 10 + [None] * 9 + ["Ask Anna Quist"])
    results = measure(corpus, "stated_licences")
    assert results.tables["stated_licences"][["licence", "documents", "tokens"]].values.tolist() == [
        ["CC-BY-4.0", 40, 400],
        ["MIT", 10, 300],
        ["(missing)", 9, 90],
        ["other", 1, 10],
    ]
    assert sentences(results, "stated_licences") == {
        "licences": (
            "The commonest licence is CC-BY-4.0, with 40 of the 60 documents. Those documents hold 50.0% "
            "of all tokens. No licence is stated for 9 documents."
        )
    }
    assert listed(corpus, finding_of(results, "licences")) == 40


def test_a_document_with_two_licences_counts_once_in_the_whole(tmp_path):
    results = measure(corpus_with(tmp_path, [["MIT", "Apache-2.0"], ["MIT"]] * 10), "stated_licences")
    assert results.tables["stated_licences"]["share_of_tokens"].tolist() == [1, 0.5]


def test_there_is_no_section_without_the_field(tmp_path):
    assert "stated_licences" not in measure(write_corpus(tmp_path, ["A text."]), "stated_licences").sections
