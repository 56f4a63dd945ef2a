import numpy as np
import pandas as pd
import pytest

from ccaudit_audit.measures.study.trend.rates import STAGES, rate
from ccaudit_audit.measures.study.trend.slopes import (
    Line,
    changes,
    fit_line,
    fit_slopes,
    sensitivity,
    verdicts,
)


def per_token(sums):
    return sums[:, 0]


@pytest.mark.parametrize(("hits_a_file", "spread"), [(0.2, 0.01), (1, 1), (30, 0.01), (30, 0.5)])
def test_intervals_cover_the_true_rate_from_thirty_files(hits_a_file, spread):
    random, covered, rounds, files = np.random.default_rng(0), np.zeros(3), 800, 30
    for _ in range(rounds):
        tokens = random.uniform(0.7, 1.3, files)
        hits = random.poisson(hits_a_file * tokens * random.gamma(1 / spread, spread, files))
        baseline = random.poisson(40 * tokens * random.gamma(10, 0.1, files))
        sampled = random.lognormal(0, 1, (files, 20))
        english = (sampled * (random.random((files, 20)) < 0.5)).sum(axis=1)
        kinds = [
            ([tokens], per_token, hits_a_file),
            ([tokens, sampled.sum(axis=1), english], lambda s: s[:, 0] * s[:, 2] / s[:, 1], 2 * hits_a_file),
            ([tokens, baseline], lambda s: s[:, 1], hits_a_file / 40),
        ]
        for number, (columns, exposure, truth) in enumerate(kinds):
            _, low, high, _ = rate(hits, np.column_stack(columns), exposure)
            covered[number] += low <= truth <= high
    assert ((covered / rounds >= 0.92) & (covered / rounds <= 0.98)).all(), covered / rounds


def test_few_files_get_no_interval_and_no_hits_get_an_upper_limit():
    assert rate([1, 2, 3], [2, 2, 2], per_token) == (1, None, None, None)
    assert rate([0] * 30, [1] * 30, per_token)[:3] == pytest.approx((0, 0, 3.8415 / 30), rel=1e-4)
    assert rate([1] * 30, [0] * 30, per_token).value is None


def test_a_line_needs_three_years_and_a_test_needs_scatter():
    assert fit_line([2014, 2015], [1, 2]) == Line()
    assert fit_line([2014, 2015, 2018], [0, 0, 0]) == Line(0, 0)
    assert fit_line([2014, 2015, 2016], [9, 1, 0]).fitted_change is None
    assert fit_line([2014, 2015, 2018], [4, 5, 8])[1:4] == (pytest.approx(1), pytest.approx(1), None)


@pytest.fixture(scope="module")
def published(shared):
    folder = shared / "published-run"
    hits = pd.read_csv(folder / "trend_hits.csv").rename(columns={"term_role": "role"})
    tokens = pd.read_csv(folder / "trend_denominators.csv").set_index("year")["tokens_minlen"]
    sums = hits.groupby(["unit", "role", "year"])[list(STAGES.values())].sum().set_axis(list(STAGES), axis=1)
    series = sums.reset_index().melt(["unit", "role", "year"], var_name="stage", value_name="hits")
    series = series.assign(
        rate=1e6 * series["hits"] / series["year"].map(tokens),
        denominator="tokens",
        capped=False,
        counted="hits",
    )
    return fit_slopes(series, {"first_year": 2017, "last_year": 2026})


def test_slopes_are_those_of_the_published_run(shared, published):
    expected = pd.read_csv(shared / "published-run" / "trend_slopes.csv").set_index("unit")
    ours = published[published["primary"]].set_index("unit")
    pd.testing.assert_frame_equal(ours[expected.columns], expected, rtol=1e-5)
    assert list(ours.index[ours["finding"]]) == ["sadness"]
    later = published.query("window == 'fallback' and stage == 'validated' and unit == 'autism'")
    assert later["p_value"].item() == pytest.approx(0.59, abs=0.005)


def test_the_published_adhd_trend_turns_round_with_the_stage(published):
    units = sensitivity(published).set_index("unit")
    adhd = units.loc["adhd"]
    assert (adhd["on_stage"], adhd["on_denominator"], adhd["on_capped"]) == (True, False, False)
    assert (adhd["falling_stage"], round(adhd["falling_fitted_change"], 2)) == ("candidate", -0.37)
    assert (adhd["rising_stage"], round(adhd["rising_fitted_change"], 2)) == ("validated", 0.27)
    assert not units.loc["autism", "sign_depends"]
    told = verdicts(published).set_index("unit").loc["adhd"]
    assert (told["direction"], told["unfiltered_direction"], told["finding"]) == (1, -1, False)


def test_a_stage_with_too_few_hits_keeps_its_column_and_shows_no_change():
    rows = [
        {"stage": stage, "year": 2014 + step, "hits": hits * (4 + step), "rate": hits * (4.0 + step)}
        for stage, hits in (("candidate", 10), ("validated", 1))
        for step in range(3)
    ]
    series = pd.DataFrame(rows).assign(
        unit="adhd", role="target", denominator="tokens", capped=False, counted="hits"
    )
    row = changes(fit_slopes(series, None)).iloc[0]
    assert row["candidate"] == pytest.approx(0.5) and np.isnan(row["validated"])
