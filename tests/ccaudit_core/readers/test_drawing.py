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
    parts = (DrawnPart.of("10%", {"big": 900}, seed, pieces={"big": 100}) for seed in range(400))
    draws = [[unit.part.index for unit in part.drawn.values()] for part in parts]
    assert all({number // 20 for number in drawn} == set(range(5)) for drawn in draws)
    few = {f"{number}.parquet": 9 for number in range(4)}
    times = Counter(name for seed in range(2000) for name in DrawnPart.of("1%", few, seed).drawn)
    assert [times[name] for name in few] == pytest.approx([1000] * 4, abs=70)


def test_families_differ_in_more_than_their_last_number():
    names = [
        "c4-train.00001-of-01024.json.gz",
        "c4-train.00002-of-01024.json.gz",
        "c4-validation.00001-of-00008.json.gz",
    ]
    names += ["2013/000_00007.parquet", "2013/001_00000.parquet", "2014/000_00000.parquet"]
    names += ["2013_00001.csv", "2014_00001.csv"]
    assert sorted(map(len, families(names))) == [1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize("file_name", ["{0:03}_{1:05}.parquet", "train-{0}{1:04}-of-00050.parquet"])
def test_pieces_of_large_files_are_spread_over_the_dumps_and_their_files(file_name):
    names = [f"{dump}/{file_name.format(*divmod(n, 10))}" for dump in range(110) for n in range(50)]
    sizes, pieces = dict.fromkeys(names, 2_000_000_000), dict.fromkeys(names, 31)
    for seed in range(3):
        part = DrawnPart.of("21.25GB", sizes, seed, pieces=pieces)
        files = {unit.file for unit in part.drawn.values()}
        assert set(Counter(file.partition("/")[0] for file in files).values()) == {3}
        assert part.described()["share_in_unread_families"] == 0


@pytest.mark.parametrize("typed", ["100%", "1TB"])
def test_a_part_that_is_the_whole_is_no_part(typed):
    assert DrawnPart.of(typed, DUMPS, 1) is None


@pytest.mark.parametrize("typed", ["2", "0%", "150%", "-1GB", "2,5%", "some"])
def test_an_unclear_amount_is_refused(typed):
    with pytest.raises(InputError, match="as 2%, or a size"):
        DrawnPart.of(typed, DUMPS, 1)
