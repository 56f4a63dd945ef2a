"""Does breadth grow with mentions, sites or words alone, and does it show a sense that is really new?

    python -m benchmarks.breadth_nulls FILE.jsonl.gz ENCODER_DIR [RUNS]

The file's pages have a `url` and a `text`. Each run deals their sites out to six years, and
follows the word "people". The plain measure takes all pairs of whole sentences.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ccaudit_audit.measures.included.sentiment.terms import typed_terms
from ccaudit_audit.measures.study.usage import breadth
from ccaudit_audit.measures.study.usage.encoder import FILES, Encoder
from ccaudit_audit.measures.study.usage.lines import change_in_level
from ccaudit_audit.measures.study.usage.mentions import PLACEHOLDER, mentions_of
from ccaudit_audit.measures.study.usage.units import Unit
from ccaudit_core.net.resources import user_file
from ccaudit_core.text.arrays import Floats
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.urls import site_of

YEARS, SITES_A_YEAR, MOST_A_SITE = 6, 60, 6
Dealt = Iterator[pd.DataFrame]


def sentences_of(pages: pd.DataFrame, word: str) -> pd.DataFrame:
    unit, sites = (
        Unit(word, "target", tuple(typed_terms([word]))),
        pd.factorize(pages["url"].map(site_of))[0],
    )
    rows = [
        (sites[each.document], PLACEHOLDER.join(each.sentence), *breadth.context_of(each, seed=0))
        for each in mentions_of([unit], Documents.of(list(pages["text"])))
    ]
    sentences = pd.DataFrame(rows, columns=["cluster", "whole", "rank", "before", "after"])
    return sentences.drop_duplicates("rank").groupby("cluster").head(MOST_A_SITE).assign(word=word)


def deal(rows: pd.DataFrame, chance: np.random.Generator, sizes: list[int]) -> Dealt:
    sites = np.split(chance.permutation(rows["cluster"].unique()), np.cumsum(sizes))
    return (rows[rows["cluster"].isin(each)] for each in sites[:-1])


def nothing(rows: pd.DataFrame, chance: np.random.Generator) -> Dealt:
    return deal(rows, chance, [SITES_A_YEAR] * YEARS)


def more_sites(rows: pd.DataFrame, chance: np.random.Generator) -> Dealt:
    return deal(rows, chance, [6, 12, 25, 50, 100, 200])


def more_mentions(rows: pd.DataFrame, chance: np.random.Generator) -> Dealt:
    """From one a site to six."""
    full = rows[rows.groupby("cluster")["rank"].transform("size") == MOST_A_SITE].sample(
        frac=1, random_state=chance
    )
    return (
        own.groupby("cluster").head(year + 1) for year, own in enumerate(deal(full, chance, [12] * YEARS))
    )


def more_words(rows: pd.DataFrame, chance: np.random.Generator) -> Dealt:
    """Each year takes the next sixth of the real sentences by their length."""
    single = rows.sample(frac=1, random_state=chance).drop_duplicates("cluster")
    sixths = single.groupby(pd.qcut(single["whole"].str.split().str.len().rank(method="first"), YEARS))
    return (own.head(SITES_A_YEAR) for _, own in sixths)


def new_sense(rows: pd.DataFrame, chance: np.random.Generator) -> Dealt:
    """Planted: in the end, a third of the sites use the word as others use "water"."""
    is_new, new = rows["word"] == "water", [4 * year for year in range(YEARS)]
    old = deal(rows[~is_new], chance, [SITES_A_YEAR - each for each in new])
    return map(pd.concat, zip(old, deal(rows[is_new], chance, new), strict=True))


def plain_slope(dealt: pd.DataFrame, vectors: Floats) -> float:
    years = [vectors[own.index] for _, own in dealt.groupby("year")]
    means = [1 - ((own @ own.T).sum() - len(own)) / (len(own) * (len(own) - 1)) for own in years]
    return float(10 * np.polyfit(2 * np.arange(len(means)), means, 1)[0])


def main(file: str, folder: str, runs: str = "200") -> None:
    encoder = Encoder("", *(user_file(Path(folder) / name) for name in FILES))
    pages = pd.read_json(file, lines=True)
    both = pd.concat([sentences_of(pages, "people"), sentences_of(pages, "water").head(600)])
    rows = breadth.cut_to(breadth.CONTEXT_WORDS, both)
    people = rows[rows["word"] == "people"]
    cut, whole = (encoder.vectors(list(rows[name])).astype(np.float64) for name in ("text", "whole"))
    print(f"{len(people)} sentences of {people['cluster'].nunique()} sites")
    trials: list[Callable[..., Dealt]] = [nothing, more_sites, more_mentions, more_words, new_sense]
    for trial in trials:
        found = []
        for chance in map(np.random.default_rng, range(int(runs))):
            years = trial(rows if trial is new_sense else people, chance)
            dealt = pd.concat(own.assign(year=2 * year) for year, own in enumerate(years))
            ours = change_in_level([breadth.breadth_series(dealt, cut, period=1)])
            found.append((ours.value, (ours.low or 0) > 0, (ours.high or 0) < 0, plain_slope(dealt, whole)))
        slope, wider, narrower, plain = np.mean(found, axis=0)
        print(
            f"{trial.__name__}: {slope:+.4f} a decade (plain {plain:+.4f}); "
            f"wider in {wider:.1%}, narrower in {narrower:.1%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
