import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from ccaudit_audit.stats import intervals as statistics
from tests.support.simulation import GIANT, POOLED, RARE, UNEQUAL, World


@pytest.fixture
def without_p_values(monkeypatch):
    """They are most of the cost, and coverage does not need them."""
    monkeypatch.setattr(statistics, "_p_value", lambda *_: None)


def single_pages(removed, pages, before=0, after=0):
    """One site for each page, among `before` and `after` sites that have none of these pages."""
    totals = np.r_[np.zeros(before), np.ones(pages), np.zeros(after)]
    return totals * (totals.cumsum() <= removed), totals


@pytest.mark.parametrize("world", [*UNEQUAL[:3], *POOLED[::2]], ids=str)
def test_every_kind_of_interval_covers_92_to_98_percent(world, without_p_values):
    coverage = world.coverage(runs=800)
    assert all(0.92 <= share <= 0.98 for share in coverage.values()), coverage


@pytest.mark.parametrize("world", [GIANT[0], RARE[0]], ids=str)
def test_a_giant_site_or_a_rare_term_errs_on_the_wide_side(world, without_p_values):
    coverage = world.coverage(runs=500)
    assert min(coverage.values()) >= 0.92, coverage


def test_a_pool_that_outweighs_the_sites_counts_as_a_giant_site():
    counts = np.r_[np.arange(30) % 5, 400], np.r_[np.full(30, 4), 800]
    assert statistics.share(*counts, pooled=True) == statistics.share(*counts)


@pytest.mark.parametrize("removed_with, removed_without", [(0.3, 0.3), (0.6, 0.2), (0.9, 0.03), (0.05, 0.4)])
def test_the_change_to_a_part_is_covered(removed_with, removed_without, without_p_values):
    chance, covered = np.random.default_rng(2), []
    kept_with, kept_without = 0.2 * (1 - removed_with), 0.8 * (1 - removed_without)
    truth = kept_with / (kept_with + kept_without) - 0.2
    for _ in range(500):
        pages = 1 + chance.poisson(chance.lognormal(1, 0.8, 100))
        having = chance.binomial(pages, chance.beta(2, 8, 100))
        kept = chance.binomial(having, 1 - removed_with), chance.binomial(pages - having, 1 - removed_without)
        change = statistics.change_to_part((kept[0], sum(kept)), (having, pages))
        covered.append(change.low <= truth <= change.high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_a_part_that_lost_all_of_a_group_cannot_have_more_of_it():
    whole, having = np.full(80, 7), np.r_[np.ones(13, int), np.zeros(67, int)]
    part = whole - 1 - (np.arange(80) % 3 == 0)
    change = statistics.change_to_part((0 * having, part), (having, whole))
    assert change.low < change.value == pytest.approx(-13 / 560) and change.high < 0
    assert statistics.change_to_part((having[::-1], part), (having, whole)) is None


def test_length_alone_is_seldom_taken_for_an_effect():
    world, chance = World(60, "lognormal", ratio=1), np.random.default_rng(1)
    draws = [np.split(np.array(world.draw(chance)[:4]), 2) for _ in range(200)]
    crude = [statistics.share_ratio(*(each.sum(axis=2) for each in draw)).p_value for draw in draws]
    adjusted = [statistics.adjusted_ratio(*draw).p_value for draw in draws]
    assert np.mean(np.less(crude, 0.05)) > 0.5
    assert np.mean(np.less(adjusted, 0.05)) <= 0.05


@pytest.mark.parametrize("removed", [0, 1, 17, 40])
def test_independent_pages_get_wilsons_interval(removed):
    estimate = statistics.share(*single_pages(removed, 40))
    assert estimate[1:3] == pytest.approx(proportion_confint(removed, 40, method="wilson"))


def test_independent_pages_get_newcombes_difference():
    estimate = statistics.share_difference(single_pages(0, 30, after=90), single_pages(9, 90, before=30))
    assert estimate[1:3] == pytest.approx(confint_proportions_2indep(0, 30, 9, 90, method="newcomb"))


def test_the_adjusted_ratio_is_mantel_and_haenszels():
    lost, holding, rest_lost, rest, _ = World(50, "lognormal").draw(np.random.default_rng(2))
    table = np.array([[lost, holding - lost], [rest_lost, rest - rest_lost]]).sum(axis=2)
    estimate = statistics.adjusted_ratio((lost, holding), (rest_lost, rest))
    assert estimate.value == pytest.approx(StratifiedTable(table).riskratio_pooled)


def test_zero_counts_have_one_limit():
    none, some = single_pages(0, 30, after=90), single_pages(45, 90, before=30)
    below, above = statistics.share_ratio(none, some), statistics.share_ratio(some, none)
    assert (below.value, below.low) == (0, 0) and 0 < below.high < 1
    assert (above.value, above.high) == (None, None) and above.low == pytest.approx(1 / below.high)


def test_one_removal_among_five_is_no_surer_than_the_binomial_allows():
    few, many = single_pages(1, 5, after=1000), single_pages(5, 1000, before=5)
    assert statistics.share_ratio(few, many, min_clusters=5).p_value >= binom.sf(0, 5, 0.005)


def test_too_few_sites_give_no_interval():
    assert statistics.share([300, 0, 5], [900, 40, 60]) == (0.305, None, None, None)
    assert statistics.share([], []) == (None, None, None, None)
    assert statistics.share(*single_pages(2, 8), statistics.subgroup_minimum(np.ones(12))).low is None
    assert statistics.share(*single_pages(2, 8), statistics.subgroup_minimum(np.ones(40))).low > 0


def test_holms_correction_leaves_out_what_was_not_tested():
    tested = [0.04, 0.001, 0.03, 0.5]
    adjusted = statistics.adjusted_p_values([np.nan, *tested])
    assert np.isnan(adjusted[0]) and adjusted[1:] == pytest.approx(multipletests(tested, method="holm")[1])


def test_rounding_is_not_taken_for_a_correlation():
    """Each page of the group has a length of its own, so no site of it is unusual for its length."""
    chance = np.random.default_rng(3)
    rest = chance.integers(1, 9, (60, 12))
    lost, group = chance.binomial(rest, 0.3), np.eye(60, 12, dtype=int)
    group_lost = group * (np.arange(12) < 5)
    lows = [
        statistics.adjusted_ratio((group_lost[order], group[order]), (lost[order], rest[order]), 5).low
        for order in (chance.permutation(60) for _ in range(20))
    ]
    assert lows == pytest.approx([lows[0]] * 20)
