from collections import Counter

import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers.drawing import DrawnPart, families

DUMPS = {f"dump-{dump}/part-{number:03}.parquet": 1000 for dump in range(8) for number in range(50)}


def test_a_larger_part_holds_a_smaller_and_each_family_has_its_share():
    small, large = (DrawnPart.of(typed, DUMPS, seed=1) for typed in ("2%", "40 kB"))
    assert set(small.drawn) < set(large.drawn)
    assert set(Counter(name[:6] for name in large.drawn).values()) == {5}
    assert (len(small.drawn), large.share) == (8, 0.1)


def test_the_part_depends_on_the_seed_and_not_on_the_order_of_the_files():
    backwards = dict(reversed(DUMPS.items()))
    assert DrawnPart.of("5%", DUMPS, 1).drawn == DrawnPart.of("5%", backwards, 1).drawn
    assert DrawnPart.of("5%", DUMPS, 1).drawn != DrawnPart.of("5%", DUMPS, 2).drawn


def test_a_rare_source_is_always_drawn_where_sources_are_few():
    sizes = dict.fromkeys(
        [*(f"web-{n}.jsonl" for n in range(97)), *(f"books-{n}.jsonl" for n in range(3))], 9
    )
    for seed in range(20):
        assert Counter(name[0] for name in DrawnPart.of("1%", sizes, seed).drawn) == {"w": 2, "b": 2}


def test_the_draw_lies_evenly_along_a_family_and_favours_no_file():
    sizes = {f"big.parquet#{number}": 9 for number in range(100)}
    draws = [
        [int(name.partition("#")[2]) for name in DrawnPart.of("10%", sizes, seed).drawn]
        for seed in range(400)
    ]
    assert all({number // 20 for number in drawn} == set(range(5)) for drawn in draws)
    times = Counter(number for drawn in draws for number in drawn)
    assert len(times) == 100
    assert 20 <= min(times.values()) <= max(times.values()) <= 60


def test_families_differ_in_more_than_their_last_number():
    names = [
        "c4-train.00001-of-01024.json.gz",
        "c4-train.00002-of-01024.json.gz",
        "c4-validation.00001-of-00008.json.gz",
    ]
    names += ["2013/0.parquet#0", "2013/0.parquet#1", "2014/0.parquet"]
    assert sorted(map(len, families(names))) == [1, 1, 2, 2]


@pytest.mark.parametrize("typed", ["100%", "1TB"])
def test_a_part_that_is_the_whole_is_no_part(typed):
    assert DrawnPart.of(typed, DUMPS, 1) is None


@pytest.mark.parametrize("typed", ["2", "0%", "150%", "-1GB", "2,5%", "some"])
def test_an_unclear_amount_is_refused(typed):
    with pytest.raises(InputError, match="as 2%, or a size"):
        DrawnPart.of(typed, DUMPS, 1)
