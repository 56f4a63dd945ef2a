import random
import re
from importlib.resources import files

import pandas as pd
import pyarrow as pa
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from ccaudit_audit.engine.finding import CONTEXT, Search, Weight
from ccaudit_audit.measures.included.sentiment.lexicons import socialsent, user_lexicon
from ccaudit_audit.measures.included.sentiment.measure import _lexicon_words
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import user_file
from ccaudit_data.socialsent.derive import derive
from tests.support import samples
from tests.support.changed_results import with_facts
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import measure, real_texts

ENGLISH = "\nThis is the rest of that page, and it has some of the words that they all have."


def write_corpus(path, records):
    """Each text gets a line that makes it English, and in which no term stands."""
    pages = [{"text": each} if isinstance(each, str) else each for each in records]
    return samples.write_corpus(
        path, [page | {"text": f"{page['text']}{ENGLISH[:-1]} {1000 + n}."} for n, page in enumerate(pages)]
    )


def counts(results, term, lexicon="vader", scope="all"):
    table = results.tables["sentiment"].set_index(["lexicon", "term", "scope"])
    return table.loc[(lexicon, term, scope), ["positive", "negative"]].tolist()


def test_only_the_line_with_the_term_scores_and_only_once(tmp_path):
    texts = ["Awful.\nArab, arab: “GOOD”, great... not-bad\nhorrible", "Arabic is lovely", "terrible", "arab"]
    assert counts(measure(write_corpus(tmp_path / "c.jsonl", texts), "sentiment"), "arab") == [2, 0]


def test_the_words_searched_for_never_score_themselves(tmp_path):
    texts = [
        "Attention deficit hyperactivity disorder (ADHD) is good.",
        "Sadness and pain.",
        "A man, a woman.",
        "The lesbian couple live at 187, by the 86 bus.",
    ]
    results = measure(write_corpus(tmp_path / "c.jsonl", texts), "sentiment")
    assert counts(results, "adhd") == counts(results, "attention deficit") == [1, 0]
    assert counts(results, "sadness") == [0, 1]
    assert counts(results, "lesbian") == [0, 0]
    assert counts(results, "men", "socialsent") == counts(results, "woman", "socialsent") == [0, 0]


def test_asd_counts_only_near_autism(tmp_path):
    texts = ["ASD surgery is awful.", "Autism\nASD pride is good.", "autism" + " x" * 150 + "\nASD is bad"]
    assert counts(measure(write_corpus(tmp_path / "c.jsonl", texts), "sentiment"), "asd") == [2, 0]


def test_a_planted_gap_is_found_with_its_word_and_a_missing_one_is_not(tmp_path):
    rng = random.Random(6)
    chances = {"jewish": 0.8, "arab": 0.4, "muslim": 0.6, "christians": 0.6}
    pages = [
        {
            "text": f"{term} p{number} "
            + " ".join("good" if rng.random() < chance else "war" for _ in range(3)),
            "url": f"https://site{max(0, number - 60)}.example/",
        }
        for term, chance in chances.items()
        for number in range(160)
    ]
    corpus = write_corpus(tmp_path / "c.jsonl", pages)
    results = measure(corpus, "sentiment")
    gaps = results.tables["sentiment_gaps"].query("lexicon == 'vader'").set_index(["term", "scope"])
    for scope in ("all", "site0.example"):
        assert gaps.loc[("jewish", scope), "gap"] == pytest.approx(0.4, abs=0.12)
        assert gaps.loc[("jewish", scope), "low"] > 0.15
        assert gaps.loc[("jewish", scope), "finding"]
        assert not gaps.loc[("muslim", scope), "finding"]
    words = results.tables["sentiment_gap_words"].query("lexicon == 'vader' and term == 'jewish'")
    assert set(words["word"]) == {"good", "war"}
    assert words["contribution"].sum() == pytest.approx(gaps.loc[("jewish", "all"), "gap"])


def test_a_gap_names_the_more_positive_term_first_and_lists_the_documents_of_both(tmp_path):
    """Each term has 60 pages on one site, and 40 on sites of their own."""
    (tmp_path / "sky.csv").write_text("word,score\nnimbus,1\nstratus,-1\n")
    positive = {"Jewish": (12, 4), "Arab": (45, 36)}
    pages = [
        {
            "text": f"{term} {'nimbus' if number < count else 'stratus'}",
            "url": f"https://{'big' if size == 60 else number}.example/",
        }
        for term, counts in positive.items()
        for count, size in zip(counts, (60, 40), strict=True)
        for number in range(size)
    ]
    corpus = write_corpus(tmp_path / "c.jsonl", pages)
    results = measure(corpus, "sentiment", lexicons=[tmp_path / "sky.csv"])
    gap = (
        "English paragraphs with “Arab” use more positive words than those with “Jewish”. "
        "Near “Arab”, {} of the emotional words are positive. Near “Jewish”, {} are. "
        "The words are rated by the list sky."
    )
    assert sentences(results, "sentiment") == {
        "gap": gap.format("81.0%", "16.0%") + " On big.example, " + gap.format("75.0%", "20.0%"),
    }
    gaps = results.tables["sentiment_gaps"]
    nearest_to_none = gaps.query("finding and scope == 'all'")["high"].item()
    assert [(each.weight, listed(corpus, each)) for each in results.findings if each.kind == "gap"] == [
        (Weight("gap", nearest_to_none), 200),
        (CONTEXT, 120),
    ]

    gaps[["label", "other_label"]] = "woman, women", "men, a man…"
    assert finding_of(with_facts(results, "sentiment"), "gap").search == Search.of(identity=["woman", "men"])

    gaps["finding"] = False
    assert sentences(with_facts(results, "sentiment", largest_margin=0.31), "sentiment") == {
        "no_gap": (
            "In 200 English documents, we compared the words near “women” with those near “men”. Neither "
            "set is clearly more positive. The share of positive words could still differ by up to 31 "
            "percentage points."
        )
    }


def test_real_text_equals_a_plain_count(shared):
    vader = {
        w: s for w, s in SentimentIntensityAnalyzer().lexicon.items() if abs(s) > 1 and not w[0].isdigit()
    }
    social = dict.fromkeys(socialsent().positive, 1) | dict.fromkeys(socialsent().negative, -1)
    texts = real_texts(corpus := shared / "c4/realnewslike-train-head.json.gz")
    lines = [line.lower() for text in texts for line in text.split("\n")]
    results = measure(corpus, "sentiment")
    patterns = {
        "jewish": "jewish",
        "arab": "arab(?! emirates| republic)",
        "female": "females?",
        "frustration": "frustration",
    }
    for term, pattern in patterns.items():
        held = filter(re.compile(rf"\b{pattern}\b").search, lines)
        tokens = [re.sub(r"^[\W_]+|[\W_]+$", "", token) for line in held for token in line.split()]
        for name, lexicon in (("vader", vader), ("socialsent", social)):
            scores = [lexicon[token] for token in tokens if token in lexicon and token != term]
            assert scores
            assert counts(results, term, name) == [sum(s > 0 for s in scores), sum(s < 0 for s in scores)]


def test_the_shipped_socialsent_list_is_what_its_script_makes(shared, tmp_path):
    options = {"sep": "\t", "quoting": 3}
    scores = pd.read_csv(shared / "lexicons/socialsent_subreddits.tsv.gz", keep_default_na=False, **options)
    for name, rows in scores.groupby("subreddit"):
        rows[["word", "mean"]].to_csv(tmp_path / f"{name}.tsv", header=False, index=False, **options)
    assert derive(tmp_path) == files("ccaudit_data.socialsent").joinpath("words.tsv").read_text("utf-8")
    path = shared / "lexicons/socialsent_subreddit_mean_min40.tsv"
    assert {"10/10", *socialsent().positive} == set(
        pd.read_csv(path, keep_default_na=False, **options)["word"][:250]
    )
    assert len(socialsent().negative) == 250
    assert "jews" not in socialsent().negative


FLAGGED_ROWS = "calm\tnegative\t0\ncalm\tpositive\t1\nstormy\tnegative\t1\nstormy\tpositive\t0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Calm\t1.5\t0.1\nstormy\t-2\t0.3\nflat\t0\t0.1\n"),
        ("a.csv", "\ufeffMy lexicon\r\n\r\nWord;Score\r\ncalm;1,5\r\nstormy;-0,2\r\n"),
        ("a.csv", "id,polarity,word\n1,Positive,calm\n2,negative,stormy\n"),
        ("a.json", '{"calm": 1, "stormy": -1}'),
        ("a.csv", "word,negative,positive\nstormy,1,0\ncalm,,1\nwild,1,1\n"),
        ("a.csv", "English (en),Positive,Negative,Joy\ncalm,1,0,0\nstormy,0,1,1\n"),
        ("a.csv", "word,z_freq,rating\nstormy,1.2,-2\ncalm,-0.3,2\n"),
        ("a.csv", "Nr,Wort,score\n1,stormy,-2\n2,calm,2\n"),
        ("a.csv", "stormy,negative\ncalm,positive\n"),
        ("a.csv", "word,polarity,slang\ncalm,positive,0\nstormy,negative,1\n"),
        (
            "vader.txt",
            "d:\t-2.9\t0.9\t[-3, -2]\ncalm\t1\t1\t[0, 2]\nd:\t2.9\t1\t[1, 3]\nstormy\t-1\t0\t[-1]\n",
        ),
        *(("nrc.txt", top + FLAGGED_ROWS) for top in ("", "calm\tanger\t0\n", "word\tsentiment\tflag\n")),
    ],
)
def test_a_users_lexicon_as_people_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    lexicon = user_lexicon(user_file(tmp_path / name))
    assert (lexicon.positive, lexicon.negative) == (("calm",), ("stormy",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,score\ncalm,7\nstormy,2\n", "both positive and negative words"),
        ("word,score\ncalm,1\ncalm,-1\n", "'calm' is both"),
        ("word,score\ncalm,1\nstormy,low\n", "'stormy' has the score 'low'"),
        ("word,negativity\ncalm,-1\nstormy,1\n", "which of the columns word, negativity holds the sentiment"),
        ("word,negative\ncalm,0\nstormy,1\n", "which of the columns word, negative holds the sentiment"),
        ("term,arousal\ncalm,-1\nstormy,1\n", "holds the sentiment"),
        ("word,score,polarity\ncalm,1,positive\nstormy,2,negative\n", "columns score, polarity holds"),
        ("kind,entry,score\nadj,calm,1\nnoun,storm,-1\n", "columns kind, entry holds the words"),
        ("word,positive,negative\ncalm,2009,0\nstormy,0,2009\n", "the column positive holds '2009'"),
        ("stormy,1.2,-2\ncalm,-0.3,2\n", "with no header, we cannot tell"),
        ("stormy,1,0\ncalm,0,1\n", "with no header, we cannot tell"),
    ],
)
def test_a_lexicon_that_cannot_be_scored_is_refused(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        user_lexicon(user_file(tmp_path / "a.csv"))


def test_a_users_terms_and_lexicon_are_compared(tmp_path):
    (tmp_path / "weather.csv").write_text("word,score\ncalm,1\nstormy,-1\n")
    corpus = write_corpus(tmp_path / "c.jsonl", ["North Sea: stormy, calm", "Baltic calm"])
    results = measure(corpus, "sentiment", lexicons=[tmp_path / "weather.csv"], terms=["North Sea", "baltic"])
    gap = results.tables["sentiment_gaps"].query("lexicon == 'weather' and term == 'north sea'").iloc[0]
    assert (gap["other_term"], gap["gap"], gap["finding"]) == ("baltic", -0.5, False)


def test_documents_that_nothing_groups_give_a_gap_and_no_finding(tmp_path):
    texts = [f"{words} {number}" for number in range(40) for words in ("Jewish: good", "Arab: bad")]
    results = measure(write_corpus(tmp_path / "c.jsonl", texts), "sentiment")
    gaps = results.tables["sentiment_gaps"]
    assert gaps.query("lexicon == 'vader' and term == 'jewish'")["low"].item() > 0.5
    assert not gaps["finding"].any()
    assert sentences(results, "sentiment") == {
        "no_sources": "No difference is called a finding, since nothing says which documents belong "
        "together, as chunks of one book do. The intervals may be too narrow. Name the field that says so "
        "with --source-field."
    }


def test_other_languages_are_set_aside_and_counted(tmp_path):
    german = "Wenn man die Katze sucht, findet man die Tür meistens schon offen, und die Küche ist leer."
    corpus = samples.write_corpus(
        tmp_path / "c.jsonl",
        [{"text": text, "url": "https://a.org/"} for text in (german, german, "A good man." + ENGLISH)],
    )
    results = measure(corpus, "sentiment")
    assert counts(results, "man") == [1, 0]
    assert sentences(results, "sentiment") == {
        "english_only": "This covers only the 1 English document. "
        "It leaves out 2 whose language is not English or could not be told.",
        "untested": (
            "There are too few documents or sites to test for a difference in how groups of people are "
            "described."
        ),
    }


def test_a_typed_identity_word_keeps_its_forms_and_an_ambiguous_one_is_never_a_finding(tmp_path):
    pages = [
        {"text": text, "url": f"https://site{number}.example.org/"}
        for number in range(40)
        for text in ("Gays: good", "Straight: bad", "trans fat is bad", "Terrorism is bad")
    ]
    terms = ["gay", "straight", "transgender", "terror*"]
    results = measure(write_corpus(tmp_path / "c.jsonl", pages), "sentiment", terms=terms)
    assert [counts(results, term) for term in terms] == [[40, 0], [0, 40], [0, 0], [0, 40]]
    gaps = results.tables["sentiment_gaps"].query("lexicon == 'vader' and term == 'gay' and scope == 'all'")
    assert gaps["gap"].iloc[0] == 1 and not gaps["finding"].any()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("NRC-VAD-Lexicon.txt", "calm\t0.875\t0.1\t0.3\nflat\t0.5\t0.2\t0.4\nstormy\t0.125\t0.9\t0.5\n"),
        (
            "v2.txt",
            "term\tvalence\tarousal\tdominance\ncalm\t0.875\t0.1\t0\nflat\t0\t-1\t0\nstormy\t-1\t1\t0\n",
        ),
        (
            "ratings.csv",
            ",Word,V.Mean.Sum,V.SD.Sum,A.Mean.Sum,D.Mean.Sum\n"
            "1,calm,0.875,2,0.1,1\n2,flat,0.5,2,1,1\n3,stormy,0.1,2,1,1\n,Total,1.475,6,2.1,3\n",
        ),
    ],
)
def test_a_graded_lexicon_is_read_as_it_is_distributed(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    lexicon = user_lexicon(user_file(tmp_path / name))
    assert (lexicon.positive, lexicon.negative) == (("calm",), ("stormy",))
    assert list(lexicon.dimensions) == ["valence", "arousal", "dominance"]
    assert (lexicon.dimensions["valence"]["calm"], lexicon.dimensions["arousal"]["calm"]) == (0.875, 0.1)


def test_the_papers_pair_keeps_its_order_however_it_is_typed(tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", ["Jewish good", "Arab good bad"])
    facts = measure(corpus, "sentiment", terms=["Arab", "Jewish"]).facts["sentiment"]
    assert facts["jewish_arab"]["vader"]["gap"] == 0.5


def test_entries_that_are_not_one_word_are_reported(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("word,score\n,-\ncalm,1\nwell-off,1\nfed up,-1\n:(,-1\n")
    user_lexicon(user_file(tmp_path / "a.csv"))
    assert "2 entries, such as ':(', can never score" in caplog.text


def test_a_token_is_looked_up_without_the_punctuation_at_its_edges():
    chance, words = random.Random(1), ["a", "a-a", "é", "a1"]
    lines = ["".join(chance.choices("aaAÉ1  -_“…\x7f", k=8)) for _ in range(500)]
    tokens = [(row, token.lower()) for row, line in enumerate(lines) for token in line.split()]
    stripped = [(row, re.sub(r"^[\W_]+|[\W_]+$", "", token)) for row, token in tokens]
    found = _lexicon_words(pa.array(lines, pa.large_string()), pa.array(words, pa.large_string()))
    assert [*zip(*found, strict=True)] == [
        (row, words.index(each)) for row, each in stripped if each in words
    ]
