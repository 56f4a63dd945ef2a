"""How often the 95% interval of `--read` holds the true value: python -m benchmarks.part_coverage"""

import numpy as np

from ccaudit_audit.stats.scaling import Scaling
from ccaudit_core.readers.drawing import DrawnPart

FILES = 500
# For each kind of corpus: the files of each source, that source's documents per byte against the first's,
# how the sources lie, and how much the files' sizes vary (the sigma of their logarithm).
CORPORA = {
    "One source": ([500], [1], "folders", 0.1),
    "One source, in files of very unequal size": ([500], [1], "folders", 1.0),
    "Two sources threefold apart, in folders": ([250, 250], [1, 3], "folders", 0.3),
    "The same, one after the other": ([250, 250], [1, 3], "in turn", 0.3),
    "The same, scattered": ([250, 250], [1, 3], "scattered", 0.3),
    "25 dumps that drift twofold, in folders": ([20] * 25, np.linspace(1, 2, 25), "folders", 0.3),
    "A tenth that is threefold apart, in a folder": ([450, 50], [1, 3], "folders", 0.3),
    "That tenth at the end": ([450, 50], [1, 3], "in turn", 0.3),
    "That tenth scattered": ([450, 50], [1, 3], "scattered", 0.3),
    "5 dumps that drift twofold, each file in 25 pieces": ([100] * 5, np.linspace(1, 2, 5), "pieces", 0.3),
}
PIECES = 25


# What is estimated: the documents in all, or the share of them that a filter removes.
TOTAL, SHARE, SAMPLED_SHARE = "total", "share", "share, from one document in ten"
REMOVAL_RATE = 0.05  # Of the first source. The others' differ as their documents per byte do.


def coverage(corpus: str, read: str, trials: int, of: str = TOTAL) -> float:
    files, densities, layout, spread = CORPORA[corpus]
    sources = np.repeat(np.arange(len(files)), files)
    each = PIECES if layout == "pieces" else 1
    folders = sources * (layout in ("folders", "pieces"))
    file_names = [f"{folder}/part-{n:05}.jsonl" for n, folder in enumerate(folders[::each])]
    names = [f"{file}#{piece}" if each > 1 else file for file in file_names for piece in range(each)]
    covered = 0
    for seed in range(trials):
        random = np.random.default_rng(seed)
        if layout == "scattered":
            random.shuffle(sources)

        def by_file(mean: float, sigma: float, random: np.random.Generator = random) -> np.ndarray:
            return random.lognormal(mean, sigma, len(file_names)).repeat(each)

        sizes, factors = by_file(np.log(1e7), spread).astype(int), np.array(densities)[sources]
        documents = random.poisson(sizes / 2000 * factors * by_file(0, 0.1))
        removed = random.binomial(documents, REMOVAL_RATE * factors * by_file(0, 0.1))
        stored = dict(zip(file_names, (sizes[::each] * each).tolist(), strict=True))
        part = DrawnPart.of(read, stored, seed, pieces=dict.fromkeys(stored, each))
        truth = documents.sum() if of == TOTAL else removed.sum() / documents.sum()
        if of == SAMPLED_SHARE:
            kept, removed = random.binomial(documents - removed, 0.1), random.binomial(removed, 0.1)
            documents = kept + removed
        wholes, parts = (
            {name: count for name, count in zip(names, counts.tolist(), strict=True) if name in part.drawn}
            for counts in (documents, removed)
        )
        scaling = Scaling(part)
        estimate = scaling.total(wholes) if of == TOTAL else scaling.share(parts, wholes, of == SAMPLED_SHARE)
        covered += estimate.low is not None and estimate.low <= truth <= estimate.high
    return covered / trials


if __name__ == "__main__":
    reads = ("1%", "2%", "10%")
    for of in (TOTAL, SHARE, SAMPLED_SHARE):
        print(f"\n| {FILES} files: {of} | {' | '.join(reads)} |")
        for name in CORPORA:
            cells = (f"{coverage(name, read, 600, of):.1%}" for read in reads)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
