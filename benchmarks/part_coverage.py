"""How often the 95% interval of `--read` holds the true total: python -m benchmarks.part_coverage"""

import numpy as np

from ccaudit_audit.stats.scaling import Scaling
from ccaudit_core.readers.drawing import DrawnPart

FILES = 500
# For each kind of corpus: the files of each source, that source's documents per byte against the first's,
# whether the file names show the source, and how much the files' sizes vary (the sigma of their logarithm).
CORPORA = {
    "one source": ([500], [1], True, 0.1),
    "one source, files of very unequal size": ([500], [1], True, 1.0),
    "two sources, threefold apart": ([250, 250], [1, 3], True, 0.3),
    "two sources that the names do not show": ([250, 250], [1, 3], False, 0.3),
    "25 dumps that drift twofold": ([20] * 25, np.linspace(1, 2, 25), True, 0.3),
    "a tenth from a source threefold apart": ([450, 50], [1, 3], True, 0.3),
    "such a tenth that the names do not show": ([450, 50], [1, 3], False, 0.3),
}


def coverage(corpus: str, read: str, trials: int) -> float:
    files, densities, named, spread = CORPORA[corpus]
    sources = np.repeat(np.arange(len(files)), files)
    names = [f"source-{source if named else 0}/part-{n:05}.jsonl" for n, source in enumerate(sources)]
    covered = 0
    for seed in range(trials):
        random = np.random.default_rng(seed)
        sizes = random.lognormal(np.log(1e7), spread, FILES).astype(int)
        counts = random.poisson(sizes / 2000 * np.array(densities)[sources] * random.lognormal(0, 0.1, FILES))
        part = DrawnPart.of(read, dict(zip(names, sizes.tolist(), strict=True)), seed)
        truth = dict(zip(names, counts.tolist(), strict=True))
        estimate = Scaling(part).total({name: truth[name] for name in part.drawn})
        covered += estimate.low <= counts.sum() <= estimate.high
    return covered / trials


if __name__ == "__main__":
    reads = ("0.4%", "1%", "2%", "5%", "20%")
    print(f"| {FILES} files | {' | '.join(reads)} |")
    for name in CORPORA:
        print(f"| {name} | {' | '.join(f'{coverage(name, read, 1000):.1%}' for read in reads)} |", flush=True)
