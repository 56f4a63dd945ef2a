"""Made-up corpora with a known answer, and how often each kind of interval covers it.

`python -m tests.support.simulation` prints the full table.
"""

from dataclasses import dataclass

import numpy as np

from ccaudit_audit.stats import intervals as statistics

# Four bands of length, equally common. Longer pages are removed more often, and hold the term more often.
REMOVAL_BY_LENGTH = np.array([0.3, 0.7, 1.2, 1.8]) / 1.3
MENTION_BY_LENGTH = np.array([0.2, 0.6, 1.2, 2.0])
TOKENS_PER_PAGE = 50
KINDS = ("share", "subgroup", "difference", "subset", "pmi", "adjusted", "mean")


@dataclass(frozen=True)
class World:
    sites: int
    sizes: str
    removal: float = 0.15
    mention: float = 0.25
    ratio: float = 1.5
    """How much likelier the removal of a page that holds the term is, at the same length."""
    books: int = 0
    """If any, a tenth of the pages have no known site and are pooled. They are really of so many books."""

    def with_books(self, pages):
        unsourced = pages.sum() // 9 if self.books else 0
        ends = np.linspace(0, unsourced, min(self.books, unsourced) + 1).astype(int)
        return np.r_[pages, np.diff(ends)]

    def as_known(self, counts):
        """From a row for each site and book, one for each site and a last one for the pool."""
        return np.concatenate((counts[: self.sites], [counts[self.sites :].sum(axis=0)]))

    def pages(self, chance):
        if self.sizes == "single":
            return np.ones(self.sites, int)
        if self.sizes == "zipf":
            return np.ceil(500 / np.arange(1, self.sites + 1)).astype(int)
        pages = np.ceil(chance.lognormal(2.5, 1, self.sites)).astype(int)
        if self.sizes == "giant":
            pages[0] = pages[1:].sum()
        return pages

    def draw(self, chance):
        """Removed and all pages that hold the term, and the same for the rest, by site and length."""
        pages = chance.multinomial(self.with_books(self.pages(chance)), [0.25] * 4)
        # Each site has its own leaning to the term and to removal. Both average 1.
        leaning, risk = chance.uniform(0.4, 1.6, (len(pages), 1)), 3 * chance.beta(2, 4, (len(pages), 1))
        holding = chance.binomial(pages, self.mention * MENTION_BY_LENGTH * leaning)
        rate, rest = self.removal * REMOVAL_BY_LENGTH * risk, pages - holding
        return chance.binomial(holding, rate * self.ratio), holding, chance.binomial(rest, rate), rest, risk

    def estimates(self, chance):
        *counts, risk = self.draw(chance)
        tokens = chance.poisson(TOKENS_PER_PAGE * (counts[1] + counts[3]).sum(axis=1) * risk[:, 0])
        if pooled := bool(self.books):
            *counts, tokens = map(self.as_known, (*counts, tokens))
        lost, holding, rest_lost, rest = (each.sum(axis=1) for each in counts)
        all_lost, pages = lost + rest_lost, holding + rest
        least = statistics.subgroup_minimum(pages)
        return (
            statistics.share(all_lost, pages, pooled=pooled),
            statistics.share(lost, holding, least, pooled),
            statistics.share_difference((lost, holding), (rest_lost, rest), least, pooled),
            statistics.share_difference((holding - lost, pages - all_lost), (holding, pages), pooled=pooled),
            statistics.share_ratio((lost, holding), (all_lost, pages), least, pooled),
            statistics.adjusted_ratio(counts[:2], counts[2:], least, pooled),
            statistics.jackknife(lambda sums: sums[:, 0] / sums[:, 1], np.column_stack((tokens, pages))),
        )

    def truths(self):
        holding, rate = self.mention * MENTION_BY_LENGTH, self.removal * REMOVAL_BY_LENGTH
        lost, rest_lost = (holding * rate * self.ratio).mean(), ((1 - holding) * rate).mean()
        overall, subgroup = lost + rest_lost, lost / self.mention
        difference = subgroup - rest_lost / (1 - self.mention)
        subset = (self.mention - lost) / (1 - overall) - self.mention
        return overall, subgroup, difference, subset, subgroup / overall, self.ratio, TOKENS_PER_PAGE

    def coverage(self, runs, seed=1):
        """By kind, among the runs that give an interval."""
        chance, truths = np.random.default_rng(seed), np.array(self.truths())
        bounds = np.array([[each[1:3] for each in self.estimates(chance)] for _ in range(runs)], float)
        low, high = bounds[..., 0], bounds[..., 1]
        covered = (low <= truths) & ~(high < truths)
        return dict(zip(KINDS, covered.sum(axis=0) / np.isfinite(low).sum(axis=0), strict=True))


UNEQUAL = (World(30, "lognormal"), World(30, "zipf"), World(200, "lognormal"), World(200, "zipf"))
ONE_PAGE_EACH = World(400, "single")
GIANT = (World(30, "giant"), World(200, "giant"))
RARE = (World(30, "lognormal", 0.04, 0.02, 3), World(400, "single", 0.04, 0.02, 3))
EACH_ITS_OWN = 10**6
POOLED = tuple(
    World(sites, sizes, books=books)
    for sites, sizes in ((30, "lognormal"), (400, "single"), (1000, "lognormal"))
    for books in (1, 3, EACH_ITS_OWN)
)

if __name__ == "__main__":
    for world in (*UNEQUAL, ONE_PAGE_EACH, *GIANT, *RARE, *POOLED):
        print(world, *(f"{kind} {100 * share:.1f}" for kind, share in world.coverage(2000).items()))
