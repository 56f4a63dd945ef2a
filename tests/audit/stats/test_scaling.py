import pandas as pd
import pytest

from benchmarks.part_coverage import SAMPLED_SHARE, SHARE, coverage
from ccaudit_audit.stats.scaling import Scaling
from ccaudit_core.readers.drawing import DrawnPart


@pytest.mark.parametrize("corpus", ["One source", "Two sources threefold apart, in folders"])
def test_the_interval_holds_the_true_total_nineteen_times_in_twenty(corpus):
    assert 0.92 <= coverage(corpus, "2%", trials=600) <= 0.98


@pytest.mark.parametrize(("of", "read"), [(SHARE, "2%"), (SAMPLED_SHARE, "2%"), (SAMPLED_SHARE, "80%")])
def test_the_interval_holds_the_true_share(of, read):
    assert 0.92 <= coverage("One source", read, trials=600, of=of) <= 0.98


def test_each_family_is_scaled_by_its_own_stored_size():
    sizes = {f"web/{n}": 100 + n for n in range(40)} | {f"books/{n}": 1000 for n in range(6)} | {"notes": 50}
    per_byte = {"w": 3, "b": 1, "n": 2}
    part = DrawnPart.of("10%", sizes, seed=0)
    counts = {name: per_byte[name[0]] * size for name, size in sizes.items()}
    drawn = {name: counts[name] for name in part.drawn}
    assert Scaling(part).total(drawn)[:3] == (sum(counts.values()),) * 3
    books = {name: count for name, count in drawn.items() if name[0] == "b"}
    assert Scaling(part).share(books, drawn).value == pytest.approx(6000 / sum(counts.values()))


def test_what_was_never_seen_has_no_interval():
    part = DrawnPart.of("10%", {f"{n}.jsonl": 100 for n in range(50)}, seed=0)
    assert Scaling(part).total({}).high is None


def test_a_row_that_no_drawn_unit_holds_has_no_interval():
    part = DrawnPart.of("10%", {f"{n}.jsonl": 100 for n in range(50)}, seed=0)
    by_unit = pd.DataFrame({"language": "de", "unit": list(part.drawn), "documents": 2})
    read = pd.DataFrame({"documents": [2 * len(by_unit), 0]}, pd.Index(["de", "fi"], name="language"))
    table = Scaling(part).scaled(read, by_unit, ["documents"])
    assert table["documents"].to_dict() == {"de": 100, "fi": 0}
    assert table["documents_high"].isna().tolist() == [False, True]
