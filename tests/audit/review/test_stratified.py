import numpy as np
import pytest

from ccaudit_audit.review.estimates import stratified_share


@pytest.mark.parametrize(
    ("rates", "populations", "size", "sites"),
    [
        ([0.3], [5000], 50, 300),
        ([0.1], [5000], 50, 300),
        ([0.3], [500], 10, 300),
        ([0.3], [500], 50, 8),
        ([0.4], [70], 50, 300),
        ([0.3], [5000], 50, 45),
        ([0.2, 0.5, 0.7, 0.4], [5000, 1500, 1000, 200], 25, 300),
        ([0.05, 0.9, 0.3, 0.1], [5000, 1500, 1000, 200], 25, 300),
        ([0.05, 0.95, 0.5, 0.1] * 5, [400, 150, 100, 10] * 5, 10, 300),
    ],
)
def test_intervals_cover_the_corpus_share(rates, populations, size, sites):
    """Each site leans one way, so that its pages resemble each other."""
    generator, covered = np.random.default_rng(4), []
    strata = np.repeat(np.arange(len(rates)), populations)
    starts = np.cumsum(populations) - populations
    for _ in range(30):
        site_of = generator.integers(sites, size=len(strata))
        luck = np.where(
            generator.random(len(strata)) < 0.4,
            generator.random(sites)[site_of],
            generator.random(len(strata)),
        )
        values = (luck < np.array(rates)[strata]).astype(float)
        for _ in range(25):
            drawn = np.concatenate(
                [at + generator.choice(n, size, False) for at, n in zip(starts, populations, strict=True)]
            )
            found = stratified_share(
                values[drawn], strata[drawn], np.array(populations, float), site_of[drawn], 5
            )
            if found.low is not None:
                covered.append(found.low <= values.mean() <= found.high)
    assert len(covered) > 600 and 0.92 <= np.mean(covered) <= (0.98 if sites >= 30 else 1)
