"""The trend track's counts for each WET file, and the yearly rates that follow from them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ccaudit_audit.engine import Subject
from ccaudit_audit.measures.study import collected
from ccaudit_audit.stats.intervals import MIN_CLUSTERS, Estimate, jackknife, share
from ccaudit_core.filters import study
from ccaudit_core.ledger.trend_rates import ENGLISH_TOKENS_ESTIMATE, TermPath, TermSet, english_tokens, rates
from ccaudit_core.text.arrays import Floats

Z = 1.959964
Exposure = Callable[[Floats], Floats]
"""From rows of totals, what hits are divided by."""
STAGES = {
    study.CANDIDATE: "candidate_hits",
    study.TRIAGED: "validated_hits_wet",
    study.VALIDATED: "validated_hits_warc",
}
"""Each stage, and the name that the study's published run gave to its count of hits."""
SCANNED = ["docs_scanned", "docs_minlen", "tokens_scanned", "tokens_minlen"]
BACKGROUND = ["background_tokens_minlen", "background_english_tokens_minlen"]
TOKENS, ENGLISH_TOKENS, BASELINE_HITS = "tokens", "english_tokens", "baseline_hits"
_DENOMINATORS: dict[str, tuple[list[str], Exposure]] = {
    TOKENS: (["tokens_minlen"], lambda sums: sums[:, 0] / 1e6),
    ENGLISH_TOKENS: (["tokens_minlen", *BACKGROUND], lambda sums: sums[:, 0] / 1e6 * sums[:, 2] / sums[:, 1]),
    # The tokens are not divided by here. They keep a file without any hit among those that are resampled.
    BASELINE_HITS: (["tokens_minlen", BASELINE_HITS], lambda sums: sums[:, 1]),
}
HITS, PAGES = "hits", "pages"
"""What is counted. A page that holds two terms of a group is two hits."""
_HITS = f"""
    SELECT file, hash(record) AS page, term, capped, 1 AS candidate_hits,
        ({collected.PASSED_TRIAGE})::INT AS validated_hits_wet,
        ({collected.VALIDATED})::INT AS validated_hits_warc, (missing IS NOT NULL)::INT AS missing_hits
    FROM hits WHERE track = 'trend'"""
_COUNTS = [*STAGES.values(), "missing_hits"]


def read_counts(subject: Subject) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each file that was scanned, and one for each hit."""
    columns = ["year", "file", *SCANNED, *BACKGROUND]
    sql = f"SELECT {', '.join(columns)} FROM files WHERE track = 'trend' AND scanned ORDER BY year, file"
    files = collected.query_side_table(subject, "files", ["track", "scanned", *columns], sql)
    wanted = ["track", "file", "record", "term", "capped", "stage", "missing"]
    hits = collected.query_side_table(subject, "hits", wanted, _HITS)
    return files, hits.reindex(columns=["file", "page", "term", "capped", *_COUNTS])


class YearlyCounts:
    def __init__(self, files: pd.DataFrame, hits: pd.DataFrame, terms: Sequence[TermPath]) -> None:
        self._files, self._hits, self._terms = files.set_index("file"), hits, terms

    def by_file(self, key: TermSet, capped: bool, counted: str = HITS) -> pd.DataFrame:
        """The cap comes after triage, so it leaves the count of candidates alone."""
        hits = self._hits[self._hits["term"].isin(key.names_among(self._terms))]
        if capped:
            is_over = hits["capped"].astype(bool)
            hits = hits.assign(**{name: hits[name].mask(is_over, 0) for name in _COUNTS[1:]})
        if counted == PAGES:
            hits = hits.groupby(["file", "page"])[_COUNTS].max()
        sums = hits.groupby("file")[_COUNTS].sum().reindex(self._files.index, fill_value=0)
        return self._files.join(sums.astype("int64"))

    def totals(self, keys: Sequence[TermSet]) -> pd.DataFrame:
        """The table `trend`."""
        rows = [
            {"year": year, **key._asdict(), "capped": capped, **_year_row(files)}
            for key, capped in product(keys, (False, True))
            for year, files in self.by_file(key, capped).groupby("year")
        ]
        return pd.DataFrame(rows).sort_values("year", kind="stable", ignore_index=True)

    def series(self, units: Mapping[str, TermSet]) -> pd.DataFrame:
        """Each unit's yearly rate under every way of counting. Pages differ from hits for several terms."""
        rows = [
            {"unit": unit, "role": key.term_role, "capped": capped, "counted": counted, **row}
            for (unit, key), capped in product(units.items(), (False, True))
            for counted in ((HITS, PAGES) if len(key.names_among(self._terms)) > 1 else (HITS,))
            for row in self._rates(key, capped, counted)
        ]
        return pd.DataFrame(rows).astype(dict.fromkeys(("rate", "low", "high"), float))

    def _rates(self, key: TermSet, capped: bool, counted: str) -> Iterator[dict[str, Any]]:
        counts = self.by_file(key, capped, counted)
        baseline = self.by_file(TermSet("term_role", collected.BASELINE), capped, counted)
        has_baseline = key.term_role == collected.TARGET and any(
            role == collected.BASELINE for role, *_ in self._terms
        )
        for stage, column in list(STAGES.items())[capped:]:
            years = list(counts.assign(**{BASELINE_HITS: baseline[column]}).groupby("year"))
            for denominator, (year, files) in product(list(_DENOMINATORS)[: 2 + has_baseline], years):
                value, low, high, _ = _rate(files, column, denominator)
                place = {"stage": stage, "denominator": denominator, "year": year}
                yield place | {"hits": int(files[column].sum()), "rate": value, "low": low, "high": high}


def rate(hits: ArrayLike, counts: ArrayLike, exposure: Exposure) -> Estimate:
    """Hits over their exposure, from the hits and a row of other counts for each file.

    The jackknife's margin, never less than that of independent hits, is put into the score interval of a
    count. So the limits are skewed as a small count's are, and the lower one is never negative.
    """
    rows = np.column_stack((hits, counts)).astype(np.float64)
    value, _, high, _ = jackknife(lambda sums: sums[:, 0] / exposure(sums[:, 1:]), rows)
    if value is None or np.count_nonzero(rows.any(axis=1)) < MIN_CLUSTERS:
        return Estimate(value)
    if value == 0:
        return Estimate(0.0, 0.0, Z**2 / float(exposure(rows[:, 1:].sum(axis=0, keepdims=True))[0]))
    if high is None:
        return Estimate(value)
    margin = max(high / value - 1, Z / np.sqrt(rows[:, 0].sum()))
    factor = float(1 + margin**2 / 2 + margin * np.sqrt(1 + margin**2 / 4))
    return Estimate(value, value / factor, value * factor)


def _rate(files: pd.DataFrame, column: str, denominator: str) -> Estimate:
    columns, exposure = _DENOMINATORS[denominator]
    return rate(files[column], files[columns], exposure)


def _year_row(files: pd.DataFrame) -> dict[str, Any]:
    sums = {name: int(files[name].sum()) for name in (*SCANNED, *_COUNTS, *BACKGROUND)}
    english = english_tokens(sums["tokens_minlen"], *(sums.pop(name) for name in BACKGROUND))
    scanned = sums | {ENGLISH_TOKENS_ESTIMATE: english}
    primary = _rate(files, STAGES[study.VALIDATED], TOKENS)
    validation = share(files[STAGES[study.VALIDATED]], files[STAGES[study.TRIAGED]])
    return {
        **sums,
        "wet_files": len(files),
        ENGLISH_TOKENS_ESTIMATE: english,
        **rates({name: sums[name] for name in STAGES.values()}, scanned),
        "low": primary.low,
        "high": primary.high,
        "warc_over_wet_validation_rate": validation.value,
        "validation_rate_low": validation.low,
        "validation_rate_high": validation.high,
    }
