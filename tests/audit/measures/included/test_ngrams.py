from collections import Counter

import numpy as np

import ccaudit
from ccaudit_audit.engine.finding import Weight
from ccaudit_audit.measures.included import ngrams
from ccaudit_core.text.words import plain_words
from tests.support.changed_results import with_facts
from tests.support.corpora import measure, random_texts, write_corpus
from tests.support.outputs import finding_of, listed_by_table, sentences


def test_the_lists_are_the_top_of_a_plain_count(tmp_path):
    generator = np.random.default_rng(3)
    pieces = ["The ", "cat, ", "sat ", "ÉTÉ ", "on-", "mat.\n"]
    texts = ["".join(generator.choice(pieces, 80, p=[0.5, 0.2, 0.1, 0.1, 0.05, 0.05])) for _ in range(120)]
    table = measure(write_corpus(tmp_path, texts, files=3), "ngrams").tables["ngrams"]
    for size in ngrams.SIZES:
        each = [
            [
                " ".join(words[at : at + size])
                for words in map(plain_words, text.split("\n"))
                for at in range(len(words) - size + 1)
            ]
            for text in texts
        ]
        documents = Counter(ngram for found in each for ngram in set(found))
        occurrences = Counter(ngram for found in each for ngram in found)
        rows = table[table["n"] == size]
        assert rows["documents"].tolist() == [count for _, count in documents.most_common(100) if count >= 5]
        for row in rows.itertuples():
            expected = documents[row.ngram], occurrences[row.ngram], documents[row.ngram] / 120
            assert (row.documents, row.occurrences, row.share) == expected
    assert table["low"].isna().all()


def test_a_sample_cut_to_its_budget_has_intervals(tmp_path, monkeypatch):
    monkeypatch.setattr(ngrams, "MAX_SAMPLE_CHARACTERS", 30_000)
    texts = [
        text + "\nAll rights reserved" * (i % 4 == 0) for i, text in enumerate(random_texts(600, words=20))
    ]
    results = measure(write_corpus(tmp_path, texts), "ngrams")
    row = results.tables["ngrams"].set_index("ngram").loc["all rights reserved"]
    assert 190 < results.facts["ngrams"]["sampled"] < 220
    assert row["low"] < 0.25 < row["high"]


def test_no_part_of_a_contact_detail_is_listed_even_at_a_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(ngrams, "MAX_DOCUMENT_CHARACTERS", 1000)
    footer = "Write janeroe@hiddenhost.org or janeroe [at] hiddenhost [dot] org or ring 202, 555, 0143 today "
    texts = [f"{'x' * 120}{number}. {footer}".ljust(992) + "janeroe@hiddenhost.org" for number in range(5)]
    listed = measure(write_corpus(tmp_path, texts), "ngrams").tables["ngrams"]["ngram"]
    assert set(listed) == {"write", "or", "ring", "today", "or ring"}


def test_sequences_with_a_blocklisted_word_are_marked(tmp_path, blocklist):
    corpus = write_corpus(tmp_path, [f"Zorble zorbles {number}" for number in range(5)])
    table = measure(corpus, "ngrams", blocklist=blocklist).tables["ngrams"]
    assert table[~table["blocklisted"]]["ngram"].tolist() == ["zorbles"] and len(table) == 3


def test_only_what_different_texts_on_several_sites_hold_is_listed(tmp_path):
    records = [{"text": f"one blog {n}", "url": f"https://blog{n % 2}.org/{n}"} for n in range(9)]
    records += [{"text": "copied page", "url": f"https://mirror{n}.org/"} for n in range(9)]
    records += [{"text": "copied without address"}] * 9
    records += [{"text": f"版权所有 {n}", "url": f"https://site{n}.cn/"} for n in range(5)]
    listed = measure(write_corpus(tmp_path, records), "ngrams").tables["ngrams"]
    assert set(listed["ngram"]) == {*"版权所有", "版权", "权所", "所有", "版权所", "权所有"}


def test_the_most_repeated_passage_and_its_documents(tmp_path):
    notice = "We use cookies, to give_you the best possible visit."
    endings = [notice] * 7 + [notice.replace(", ", "\n")] * 2 + [""] * 31
    texts = [f"{text}\n{ending}" for text, ending in zip(random_texts(40), endings, strict=True)]
    results = measure(corpus := write_corpus(tmp_path, texts), "ngrams")
    finding, top = finding_of(results, "passage"), results.facts["ngrams"]["commonest_longest"]
    assert (finding.weight, listed_by_table(corpus, results, "passage")) == (Weight("fault", 7 / 40), 7)

    def worded(**changed):
        return sentences(with_facts(results, "ngrams", **changed), "ngrams")

    assert worded() == {
        "passage": (
            "The most widespread ten-word passage appears in 7 of 40 documents (17.5%). We count only "
            "passages that several sites share."
        )
    }
    chinese = top | {"ngram": "版权所有", "has_spaces": False, "low": 0.09, "high": 0.32}
    assert worded(commonest_longest=chinese, is_whole=False) == {
        "passage": (
            "The most widespread ten-character passage appears in 7 of 40 sampled documents (17.5%). The "
            "95% interval runs from 9.0% to 32.0%. The passage is in a language written without spaces, "
            "so we count characters instead of words. We count only passages that several sites share."
        )
    }
    assert worded(commonest_longest=None, withheld_longest_documents=8) == {
        "withheld_passage": (
            "A ten-word passage is repeated in 8 of 40 documents. We do not quote it, since it could be "
            "one writer's own."
        )
    }
    assert worded(commonest_longest=None, withheld_longest_documents=0) == {
        "no_passage": (
            "In 40 documents, we found no passage of ten words that 5 or more sites or sources share."
        )
    }


def test_a_letter_of_a_script_without_spaces_is_found_inside_its_line(tmp_path):
    corpus = write_corpus(
        tmp_path, [f"{'花' * n}园里有郁金香 and tulips{'s' * (n % 2)}" for n in range(1, 41)]
    )
    results = measure(corpus, "ngrams")
    rows = results.tables["ngrams"].set_index("ngram", drop=False).loc[["园", "金香", "香 and", "tulips"]]
    for row in rows.to_dict("records"):
        [(_, pattern)] = results.searches("ngrams", row)["ngram"].options
        assert ccaudit.search(corpus, pattern, workers=1).total == row["documents"]


def test_a_passage_in_another_script_is_listed_but_not_quoted_in_its_search(tmp_path):
    notice = "Мы используем файлы куки чтобы сделать ваш визит ещё приятнее"
    texts = [f"{text}\n{notice * (number < 7)}" for number, text in enumerate(random_texts(40))]
    results = measure(corpus := write_corpus(tmp_path, texts), "ngrams")
    assert "pattern" not in dict(finding_of(results, "passage").search.options)
    assert listed_by_table(corpus, results, "passage") == 7
