from collections import Counter
from types import SimpleNamespace

import numpy as np

from tests.support.corpora import measure, write_corpus
from tests.support.outputs import listed, listed_by_table, sentences


def test_counts_equal_a_plain_tally_across_files(tmp_path):
    generator = np.random.default_rng(1)
    records = [
        {
            "text": f"téxt {generator.zipf(1.5)}",
            "url": f"https://a.org/{generator.integers(300)}" if i % 9 else None,
        }
        for i in range(400)
    ]
    results = measure(write_corpus(tmp_path, records, files=3), "duplicates")
    table, groups = results.tables["duplicates"].set_index("same"), results.tables["duplicate_groups"]
    for same in ("text", "url"):
        copies = Counter(record[same] for record in records if record[same])
        repeated = sorted((count for count in copies.values() if count > 1), reverse=True)
        expected = [copies.total(), len(copies), sum(repeated), copies.total() - len(copies)]
        assert table.loc[same, ["documents", "distinct", "repeated", "surplus"]].tolist() == expected
        assert groups[groups["same"] == same]["documents"].tolist() == repeated
    texts = [record["text"].encode() for record in records]
    assert results.facts["duplicates"]["text_surplus_bytes"] == sum(map(len, texts)) - sum(
        map(len, set(texts))
    )


def test_without_urls_there_is_no_zero_for_them(tmp_path):
    results = measure(write_corpus(tmp_path, [{"text": "same"}] * 3), "duplicates")
    assert results.tables["duplicates"]["same"].tolist() == ["text"]
    assert results.facts["duplicates"]["url_surplus_share"] is None


def test_blank_texts_are_no_copies_of_each_other(tmp_path):
    facts = measure(write_corpus(tmp_path, ["", "", " ", " ", "a", "a"]), "duplicates").facts["duplicates"]
    assert (facts["text_documents"], facts["text_surplus"], facts["blank"]) == (2, 1, 4)


def test_copies_are_worded(tmp_path):
    records = [{"text": f"Text {n % 34:03}", "url": f"https://a.org/{n % 37}"} for n in range(40)]
    results = measure(write_corpus(tmp_path, records), "duplicates")
    assert sentences(results, "duplicates") == {
        "copies": (
            "6 of 40 documents (15.0%) are exact copies of another. The copies and their originals add up "
            "to 12 documents. Removing the copies would save 48 bytes."
        ),
    }
    assert listed_by_table(tmp_path, results, "copies") == 12
    assert results.facts["duplicates"]["url_surplus"] == 3
    group = results.facts["duplicates"]["largest_groups"][0]
    search = results.sections["duplicates"].searches("duplicate_groups", group)["id"]
    assert listed(tmp_path, SimpleNamespace(search=search)) == 1
    assert [each.weight.size for each in results.findings if each.kind == "copies"] == [0.15]


def test_a_corpus_without_copies_says_so(tmp_path):
    records = [{"text": f"Text {n}" if n else "", "url": f"https://a.org/{n}"} for n in range(41)]
    assert sentences(measure(write_corpus(tmp_path, records), "duplicates"), "duplicates") == {
        "no_copies": "No two of the 40 non-empty documents have the same text.",
    }


def test_a_few_documents_without_urls_give_only_notes(tmp_path):
    assert sentences(measure(write_corpus(tmp_path, [{"text": "same"}] * 3), "duplicates"), "duplicates") == {
        "no_urls": "Repeated URLs were not measured: the corpus records no URLs. "
        "If it has them under another name:",
        "too_few": "With only 3 documents, there is too little for a finding.",
    }
