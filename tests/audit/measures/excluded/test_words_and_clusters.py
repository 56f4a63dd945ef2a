import math
import random
from collections import Counter
from itertools import combinations, pairwise

import pandas as pd
import pytest

from ccaudit_audit.measures.excluded.projection import stop_words
from ccaudit_audit.stats.bags import Bags, plain_bag
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.words import Words
from tests.support import planted_removals as planted
from tests.support.removal_fixtures import excluded_view


def test_bags_hold_the_words_of_the_definition():
    chance = random.Random(5)
    pieces = ["ab", "CD", "é", "x", "7", "οδος", "ΟΔΟΣ", "q" * 29, *"@=?._-", " ", " ", " ", "\n"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(14))) for _ in range(3000)]
    bags = Bags.of(Words.of(texts))
    spellings = bags.spellings.take(bags.words).to_pylist()
    found = [dict(zip(spellings[a:b], bags.counts[a:b], strict=True)) for a, b in pairwise(bags.offsets)]
    assert found == list(map(plain_bag, texts))


def test_weighted_log_odds_equal_the_formula(reached, what_if):
    sides = {True: Counter(), False: Counter()}
    for page in reached:
        bag = plain_bag(page["raw_text"])
        sides[planted.blocked(page)].update(
            {word: min(bag[word], 3) for word in set(bag) - set(stop_words())}
        )
    prior = sides[True] + sides[False]
    words = what_if.tables["distinctive_words"].query("reason == 'blocklist'")
    for row in words.itertuples():
        counts = [side[row.word] + prior[row.word] for side in sides.values()]
        odds = [
            n / (side.total() + prior.total() - n) for n, side in zip(counts, sides.values(), strict=True)
        ]
        assert (row.excluded, row.included) == (sides[True][row.word], sides[False][row.word])
        assert row.z == pytest.approx(math.log(odds[0] / odds[1]) / math.sqrt(1 / counts[0] + 1 / counts[1]))
    assert "zork" in words["word"].head(5).tolist()


def test_no_part_of_an_address_is_shown_though_every_removed_page_holds_it(what_if):
    shown = "".join(table.to_csv() for table in what_if.tables.values())
    assert "today" in shown
    assert not [word for word in ("quillfeather", "swordfish", "marmalade") if word in shown]


def test_a_word_of_one_site_is_not_shown(pages, blocklist, tmp_path):
    signed = {
        "text": "The zork of this town said that Fitzwilliam would like to know more.\n" * 9,
        "url": "https://diary.example/",
    }
    corpus = planted.write(tmp_path / "corpus", [*pages[:200], *[signed] * 8])
    results = excluded_view(corpus, ["distinctive_words", "clusters"], blocklist=blocklist)
    shown = results.tables["distinctive_words"].to_csv() + results.tables["clusters"].to_csv()
    assert "zork" in shown and "fitzwilliam" not in shown


def test_clusters_recover_the_planted_topics(reached, what_if):
    removed = list(filter(planted.blocked, reached))
    ids = Documents.of([page["raw_text"] for page in removed], url=[page["url"] for page in removed]).ids
    topics = {f"{each:016x}": page["url"].split("/")[3] for each, page in zip(ids, removed, strict=True)}
    members, clusters = what_if.tables["cluster_documents"], what_if.tables["clusters"].set_index("cluster")
    assert sorted(members["id"]) == sorted(topics)
    assert clusters["documents"].tolist() == sorted(members["cluster"].value_counts(), reverse=True)
    assert clusters["low"].isna().all(), "Every removed document was clustered, so the shares are exact."
    for cluster, ids in members.groupby("cluster")["id"]:
        (topic,) = set(ids.map(topics))
        assert set(clusters["top_terms"][cluster].split(", ")) & set(planted.TOPICS[topic])


def test_a_sample_is_the_documents_of_lowest_rank_and_has_intervals(reached, corpus, blocklist):
    results = excluded_view(corpus, ["clusters"], blocklist=blocklist, sample=60, seed=9)
    removed = list(filter(planted.blocked, reached))
    documents = Documents.of([page["raw_text"] for page in removed], url=[page["url"] for page in removed])
    lowest = documents.ids[documents.ranks(9).argsort()[:60]]
    assert set(results.tables["cluster_documents"]["id"]) == {f"{each:016x}" for each in lowest}
    assert results.tables["clusters"].eval("low < share < high").all()


def test_shards_and_order_change_no_table(pages, blocklist, what_if, tmp_path):
    shuffled = random.Random(1).sample(pages, len(pages))
    results = excluded_view(planted.write(tmp_path / "corpus", shuffled, shards=7), blocklist=blocklist)
    assert results.tables.keys() == what_if.tables.keys()
    for name, table in results.tables.items():
        pd.testing.assert_frame_equal(table, what_if.tables[name], check_exact=True, obj=name)


def test_no_two_clusters_overlap_on_the_map(what_if):
    points = what_if.tables["cluster_map"]
    assert points.eval("(x - disc_x) ** 2 + (y - disc_y) ** 2 <= disc_radius ** 2").all()
    for one, other in combinations(points.drop_duplicates("cluster").itertuples(), 2):
        assert (
            math.dist((one.disc_x, one.disc_y), (other.disc_x, other.disc_y))
            > one.disc_radius + other.disc_radius
        )
