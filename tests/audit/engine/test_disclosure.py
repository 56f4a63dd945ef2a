import itertools
import random
import re

import duckdb
import numpy as np
import pandas as pd
import pytest

from ccaudit_audit.engine.disclosure import (
    BITS,
    Holders,
    holder_bits,
    holder_keys,
    may_publish,
    publishable_sql,
    publishable_values,
)
from ccaudit_core.text.copies import copy_keys
from ccaudit_core.text.documents import Documents


def counted(documents):
    return Holders(*(len(set(keys.tolist()) - {0}) for keys in holder_keys(documents).values()))


@pytest.mark.parametrize(
    ("hosts", "sources"),
    [
        ("x.com www.x.com m.x.com x.net x.co.uk", 1),
        ("ada.blogspot.com www.ada.blogspot.com bo.blogspot.com", 2),
        ("ada.blogspot.de ada.blogspot.fr ada.blogspot.co.uk", 1),
        ("ada.example m.ada.example bo.example", 2),
        ("192.0.2.1 192.0.2.2 localhost", 3),
    ],
)
def test_a_source_is_whoever_registered_the_name(hosts, sources):
    urls = [f"https://{host}/" for host in hosts.split()]
    assert counted(Documents.of(["Words."] * len(urls), url=urls)) == (sources, 0, 1)


def test_only_a_field_that_the_user_names_or_a_host_is_a_source():
    texts, labels = ["One.", "Two.", "Three.", "Four."], ["t1", "t2", "x.com", "m.x.com"]
    assert counted(Documents.of(texts, source=labels)) == (1, 2, 4)
    assert counted(Documents.of(texts, source=labels, source_is_named=True)) == (3, 0, 4)


def test_copies_are_texts_with_the_same_longest_sentence_inside_their_prose():
    def letters(text):
        return re.sub(rb"[^a-z0-9\x80-\xff]", b"", text.encode().lower())

    def plain(text):
        runs, is_open = [], False
        for sentence in re.findall(r"[^.!?\n。]*[.!?\n。]?", text):
            if len(letters(sentence)) >= 4:
                is_closed = sentence[-1] in ".!?。"
                if not (is_open and is_closed):
                    runs.append([])
                runs[-1].append(letters(sentence))
                is_open = is_closed
        run = max(runs, key=lambda run: sum(map(len, run)), default=[letters(text)])
        return max(run[1:-1] if len(run) > 3 else run, key=len)

    chance, pieces = random.Random(0), ["aaaa", "AAaa", "bb1b", "é", " ", ",", ".", ".", "\n", "!", "。"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(40))) for _ in range(2000)]
    pairs = set(zip(map(plain, texts), copy_keys(Documents.of(texts)), strict=True))
    assert 100 < len(pairs) == len({plain for plain, _ in pairs}) == len({key for _, key in pairs})


@pytest.mark.parametrize("between", ["\n", "\nHome\n"])
def test_mirrors_are_one_text_though_their_menus_have_longer_sentences(between):
    page = "My name is Ada Quill.\nI live in Marrow Lane. It was a hard year.\nI was ill for all of it."
    menus = [f"Welcome to mirror {number}, which keeps all that others have lost." for number in range(9)]
    texts = [between.join((menu, page, menu)) for menu in menus]
    urls = [f"https://mirror{number}.org/" for number in range(9)]
    assert counted(Documents.of(texts, url=urls)) == (9, 0, 1)


@pytest.mark.parametrize(
    ("held", "plainly", "as_a_kind"),
    [
        ((5, 0, 5), True, True),
        ((4, 0, 19), False, False),
        ((50, 0, 4), False, False),
        ((0, 20, 20), True, True),
        ((0, 19, 19), False, False),
        ((0, 50, 19), False, False),
        ((1, 0, 20), False, True),
    ],
)
def test_the_thresholds(held, plainly, as_a_kind):
    assert (may_publish(Holders(*held)), may_publish(Holders(*held), is_kind=True)) == (plainly, as_a_kind)


@pytest.mark.parametrize(("size", "named"), [(99, ["web"]), (100, ["web", "encyclopedia"])])
def test_one_site_among_many_is_a_kind_only_if_it_is_large(size, named):
    values = {"web": Holders(300, 0, 900), "encyclopedia": Holders(1, 0, size)}
    assert publishable_values("subset", values, {"web": 900, "encyclopedia": size}, 900 + size, 0) == named


def test_public_names_need_no_sources():
    public = [
        "sw",
        "pt-BR",
        "swh_Latn",
        "CC-MAIN-2024-18",
        "cc-by-4.0",
        "lorem_ipsum",
        "duplicated_9_n_grams",
        "top_2_gram",
    ]
    own = ["ann", "ann_Berg", "takedown_ada", "Ada.Lovelace", "37", "doc 4471", "too short (0.4312)", "李明"]
    assert [name for name in public + own if may_publish(Holders(), name)] == public


def test_the_query_is_the_function_and_bits_never_overstate():
    grid = list(itertools.product((0, 4, 5, 19, 20, 64), repeat=3))
    bits = pd.DataFrame(
        np.array([[2**n - 1 for n in row] for row in grid], np.uint64).view(np.int64), columns=BITS
    )
    answers = duckdb.from_df(bits).select(publishable_sql()).fetchall()
    assert answers == [(may_publish(Holders(*row)),) for row in grid]
    for size in (3, 30, 300):
        documents = Documents.of(
            [f"Page {n}" for n in range(size)],
            url=[f"http://s{n % 40}.org" if n % 3 else None for n in range(size)],
        )
        held = Holders.of_bits(dict(zip(BITS, np.bitwise_or.reduce(holder_bits(documents)), strict=True)))
        assert all(0 < low <= exact for low, exact in zip(held, counted(documents), strict=True))


@pytest.mark.parametrize(
    ("field", "sizes", "missing", "named"),
    [
        ("party", [60, 50, 3], 0, 2),
        ("party", [60, 50], 500, 2),
        ("meta.author", [60, 50], 0, 0),
        ("who", [40, *[1] * 60], 0, 0),
        ("who", [40], 60, 0),
    ],
)
def test_without_sources_only_a_few_large_kinds_are_named(field, sizes, missing, named):
    documents = {f"value{number}": size for number, size in enumerate(sizes)}
    values = {value: Holders(0, size, size) for value, size in documents.items()}
    assert publishable_values(field, values, documents, sum(sizes), missing) == list(values)[:named]
