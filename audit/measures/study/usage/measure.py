"""Did the way in which the terms are used shift over the years, beyond the drift of the baseline words?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine.disclosure import holder_bits
from ccaudit_audit.measures.included.sentiment.lexicons import lexicons_of, socialsent
from ccaudit_audit.measures.included.sentiment.published import lexicon_references
from ccaudit_audit.measures.study.collected import BASELINE, TARGET
from ccaudit_audit.measures.study.usage import collocates
from ccaudit_audit.measures.study.usage.findings import conclude
from ccaudit_audit.measures.study.usage.forms import form_tables
from ccaudit_audit.measures.study.usage.lines import MIN_CLUSTERS_A_YEAR, MIN_YEARS
from ccaudit_audit.measures.study.usage.sentiment import RatedWindows
from ccaudit_audit.measures.study.usage.units import AXES, CAPTURED, PUBLISHED, Unit, units_of
from ccaudit_audit.measures.study.usage.windows import NO_WORD, WINDOW_WORDS, mentions_of, window_of
from ccaudit_audit.stats.bags import Bags, WordTotals
from ccaudit_audit.stats.english import count_english, english_facts
from ccaudit_audit.stats.independence import count_alone, is_assumed
from ccaudit_audit.stats.intervals import MIN_CLUSTERS, SIGNIFICANCE, adjusted_p_values
from ccaudit_core.ledger.reading import recorded_study

UNDATED = 0
WORDS_EACH_WAY, WORDS_A_PERIOD = 5, 8
_PLACE = ("unit", *AXES, "cluster")
_ALL_YEARS = (1, 9999)


@engine.register("usage", view="included", place=2)
class Usage(engine.Measure):
    """The pass stores words and not ratings, so another lexicon needs no new pass."""

    units: tuple[Unit, ...]
    rivals: tuple[Unit, ...]
    reads_all_groups: bool
    """With `--group`, the baseline words are still read in their own pages."""
    conclude = staticmethod(conclude)
    partials = {
        "mentions": engine.Sum(*_PLACE),
        "words": engine.Sum(*_PLACE, "word"),
        "holders": WordTotals(),
        "forms": engine.Sum(*_PLACE, "form"),
        "english": engine.Sum(),
        "sources": engine.Sum(),
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        units, rivals = units_of(subject)
        if not any(unit.role == TARGET for unit in units):
            raise engine.NotApplicable
        lexicons_of(subject)  # A faulty file is refused before the pass.
        return cls(units, rivals, bool(subject.settings.group))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = (batch.whole_ledger() if self.reads_all_groups and batch.whole_ledger else batch).included
        years = ([year or UNDATED for year in documents.field(name)] for name in ("year", "published_year"))
        places = list(zip(*years, documents.site_groups.tolist(), strict=True))
        mentions, window_sizes, words = Counter[Any](), Counter[Any](), Counter[Any]()
        found = mentions_of(self.units, documents)
        for mention in found:
            place, window = (mention.unit, *places[mention.document]), list(window_of(mention, documents))
            mentions[place] += 1
            window_sizes[place] += len(window)
            words.update((*place, word) for word in window if word != NO_WORD)
        rivals = mentions_of(self.rivals, documents)
        forms = Counter((each.unit, *places[each.document], each.term) for each in rivals)
        rows = np.array([each.document for each in found], np.int64)
        about = documents.where(np.isin(np.arange(len(documents)), rows))
        every = np.ones(len(about), np.bool_)
        sizes = pa.array([window_sizes[place] for place in mentions], pa.int64())
        return {
            "mentions": _table(mentions, "mentions").append_column("words", sizes),
            "words": _table(words, "uses", word=pa.string()),
            "holders": Bags.of(about.words).totals(holder_bits(about), every, ~every),
            "forms": _table(forms, "mentions", form=pa.int16()),
            "english": count_english(batch, documents),
            "sources": count_alone(documents, rows),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english, window = english_facts(merged, subject), _publication_window(subject)
        merged.keep("words")
        vocabulary = list(merged.query("SELECT DISTINCT word FROM words ORDER BY ALL")["word"])
        # Our SocialSent list holds only the 500 most extreme words, too few to rate a short window.
        lexicons = [each for each in lexicons_of(subject) if each is not socialsent()]
        rated = RatedWindows(merged, self.units, lexicons, vocabulary)
        mentions, by_axis, dated = merged.frame("mentions"), {}, {}
        for axis, years in ((CAPTURED, _ALL_YEARS), (PUBLISHED, window)):
            dated[axis] = mentions[mentions[axis].between(*years)]
            if dated[axis][axis].nunique() > 1:
                _date_by(merged, axis, *years)
                by_axis[axis] = (
                    rated.tables()
                    | form_tables(merged, self.rivals)
                    | collocates.collocate_tables(merged, self.units, vocabulary)
                )
        if not by_axis:
            raise _lack(int(mentions["mentions"].sum()), subject)
        # The crawl's year leads, unless it has too few years for a line and the year of publication has more.
        axes = sorted(by_axis, key=lambda axis: dated[axis][axis].nunique() < MIN_YEARS)
        tables = {name: _stacked({axis: by_axis[axis][name] for axis in axes}) for name in by_axis[axes[0]]}
        assumed = is_assumed(*merged.row("SELECT alone, documents FROM sources"))
        _decide([tables["usage_slopes"], tables["usage_form_slopes"]], can_test=not assumed)
        _decide([tables["usage_changes"]], can_test=not assumed)
        tables["usage_changes"] = _leading_changes(tables["usage_changes"])
        mentioned = set(tables["usage_slopes"]["unit"])
        facts = {
            "english": english,
            "independence_assumed": assumed,
            "axes": axes,
            "targets": [unit.name for unit in self.units if unit.role == TARGET],
            "baselines": [unit.name for unit in self.units if unit.role == BASELINE],
            "never_mentioned": [unit.name for unit in self.units if unit.name not in mentioned],
            "mentions": int(mentions["mentions"].sum()),
            "dated_mentions": {axis: int(rows["mentions"].sum()) for axis, rows in dated.items()},
            "publication_window": None if window == _ALL_YEARS else list(window),
            **_shown_scale(tables["usage_slopes"]),
            "shifts": _shifts(tables["usage_slopes"], axes[0]),
            "lexicons": [lexicon.name for lexicon in lexicons],
            "lexicon_references": lexicon_references(lexicons),
            "collocates": _collocates_in_lines(tables["usage_collocates"], axes[0]),
            "example_word": next(unit.terms[0].name for unit in self.units if unit.role == TARGET),
            "window_words": WINDOW_WORDS,
            "min_sites": MIN_CLUSTERS,
            "min_sites_a_year": MIN_CLUSTERS_A_YEAR,
            "min_sites_a_word": collocates.MIN_SITES,
        }
        return engine.Findings(tables, facts)


def _table(counts: Mapping[tuple[Any, ...], int], name: str, **last_key: pa.DataType) -> pa.Table:
    schema = pa.schema(dict.fromkeys(_PLACE, pa.int16()) | last_key | {name: pa.int64()})
    keys = list(zip(*counts, strict=True)) or [()] * (len(schema) - 1)
    return pa.table([*map(list, keys), list(counts.values())], schema=schema)


def _publication_window(subject: engine.Subject) -> tuple[int, int]:
    """A study's own. A few pages from long before it would otherwise steer the line."""
    window = recorded_study(subject.manifest).get("publication_window")
    return (window["first_year"], window["last_year"]) if window else _ALL_YEARS


def _date_by(merged: engine.Merged, axis: str, first_year: int, last_year: int) -> None:
    for name in ("mentions", "words", "forms"):
        merged.connection.execute(
            f"CREATE OR REPLACE TEMP VIEW dated_{name} AS SELECT *, {axis}::BIGINT AS year FROM {name} "
            f"WHERE {axis} BETWEEN {int(first_year)} AND {int(last_year)}"
        )


def _lack(mentions: int, subject: engine.Subject) -> engine.NotMeasured:
    command = "ccaudit datasheet --corpus CORPUS"
    if not mentions:
        return engine.NotMeasured("No English document holds any of the terms.", f"{command} --term WORD")
    is_collected = "collection" in (subject.manifest or {})
    remedy = "ccaudit collect --corpus CORPUS" if is_collected else f"{command} --date-field FIELD"
    return engine.NotMeasured("The documents that hold the terms are undated, or all of one year.", remedy)


def _stacked(by_axis: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    parts = [table.assign(dated_by=axis) for axis, table in by_axis.items()]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def _decide(tables: Sequence[pd.DataFrame], can_test: bool) -> None:
    """Corrects the p-values of these tables as one list of comparisons, and marks the findings."""
    adjusted, start = adjusted_p_values([p for table in tables for p in table["p_value"].astype(float)]), 0
    for table in tables:
        table["adjusted_p_value"] = adjusted[start : start + len(table)] if can_test else np.nan
        table["finding"] = table["adjusted_p_value"] < SIGNIFICANCE
        start += len(table)


def _leading_changes(changes: pd.DataFrame) -> pd.DataFrame:
    """Every word was tested; the table keeps the findings, and the surest few that rose and that fell."""
    moved = changes[changes["change"] != 0]
    place = moved.groupby(["dated_by", "unit", moved["change"] > 0]).cumcount()
    return moved[moved["finding"] | (place < WORDS_EACH_WAY)].reset_index(drop=True)


def _shifts(slopes: pd.DataFrame, axis: str) -> dict[str, Any]:
    """By target, lexicon and dimension, for the macros of the methods kit."""
    shifts: dict[str, Any] = {}
    for row in engine.records(slopes.dropna(subset="shift"), dated_by=axis):
        estimate = {"estimate": row["shift"], "lower": row["low"], "upper": row["high"]}
        shifts.setdefault(row["unit"], {}).setdefault(row["lexicon"], {})[row["dimension"]] = estimate
    return shifts


def _collocates_in_lines(table: pd.DataFrame, axis: str) -> list[dict[str, str]]:
    periods = table[table["dated_by"] == axis].groupby(["unit", "period"], sort=False)["word"]
    return [
        {"unit": unit, "period": period, "words": ", ".join(words[:WORDS_A_PERIOD])}
        for (unit, period), words in periods
    ]


def _shown_scale(slopes: pd.DataFrame) -> dict[str, str]:
    """For the figure: the scale of the surest finding, or else the one that rates most words."""
    scales = slopes.assign(surest=slopes["adjusted_p_value"].where(slopes["finding"]))
    best = scales.sort_values(["surest", "rated_words"], ascending=[True, False], kind="stable")
    return {"shown_lexicon": best["lexicon"].iloc[0], "shown_dimension": best["dimension"].iloc[0]}
