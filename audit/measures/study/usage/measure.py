"""Did the way in which the terms are used shift over the years, beyond the drift of the baseline words?"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine.disclosure import holder_bits
from ccaudit_audit.measures.included.sentiment.lexicons import Lexicon, lexicons_of, user_lexicon, vader
from ccaudit_audit.measures.included.sentiment.published import lexicon_references
from ccaudit_audit.measures.study.collected import BASELINE, TARGET
from ccaudit_audit.measures.study.usage import breadth, collocates, dates
from ccaudit_audit.measures.study.usage.encoder import Encoder, encoder_of
from ccaudit_audit.measures.study.usage.findings import conclude
from ccaudit_audit.measures.study.usage.forms import form_tables
from ccaudit_audit.measures.study.usage.frames.coding import Coding
from ccaudit_audit.measures.study.usage.lines import MIN_CLUSTERS_A_YEAR
from ccaudit_audit.measures.study.usage.mentions import WINDOW_WORDS, mentions_of
from ccaudit_audit.measures.study.usage.names import matches_of
from ccaudit_audit.measures.study.usage.observing import DATED_TABLES, PARTIALS, Tally
from ccaudit_audit.measures.study.usage.scales import (
    BREADTH,
    FREQUENCY,
    Scale,
    frequency_scale,
    rated_scales,
    scale_tables,
)
from ccaudit_audit.measures.study.usage.sensitivity import QUESTIONS, best_first, sensitivity_table
from ccaudit_audit.measures.study.usage.units import CAPTURED, PUBLISHED, Unit, units_of
from ccaudit_audit.stats.bags import Bags, WordTotals
from ccaudit_audit.stats.english import count_english, english_facts
from ccaudit_audit.stats.independence import count_alone, is_assumed, pool_sql, telling_field, with_pool
from ccaudit_audit.stats.intervals import MIN_CLUSTERS, SIGNIFICANCE, adjusted_p_values
from ccaudit_core.errors import Unavailable
from ccaudit_core.ledger.reading import recorded_study
from ccaudit_core.net.resources import ResourceFile, user_file

WORDS_EACH_WAY, WORDS_A_PERIOD = 5, 8
UNCLEANED = "noclean"
UNCLEANED_PAGES_READ = 30_000
"""Of a collection, whose pages all hold a term. The default study has about 25 times as many."""
_OF_RATINGS = ["words", "rated_words", "coverage", "lowest_rating", "highest_rating", "rating_spread"]


@engine.register("usage", view="included", place=2)
class Usage(engine.Measure):
    units: tuple[Unit, ...]
    rivals: tuple[Unit, ...]
    lexicon_files: tuple[ResourceFile, ...]
    seed: int
    reads_all_groups: bool
    """With `--group`, the baseline words are still read in their own pages."""
    unfiltered_one_in: int | None
    """Of so many sites, one is also read as it was before the filters. None where nothing was filtered."""
    coding: Coding
    conclude = staticmethod(conclude)
    partials = {
        **PARTIALS,
        "holders": WordTotals(),
        "english": engine.Sum(),
        "sources": engine.Sum(),
        "codable": engine.Rows(),
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        settings, (units, rivals) = subject.settings, units_of(subject)
        coding = Coding.of(subject)
        if not any(unit.role == TARGET for unit in units):
            if coding.units:
                lack = f"The coded mentions are of {', '.join(coding.units)}, which no --term names."
                raise engine.NotMeasured(lack, "ccaudit datasheet --corpus CORPUS --term WORD")
            raise engine.NotApplicable
        # A faulty file is refused before the pass.
        lexicons_of(subject)
        if settings.encoder:
            encoder_of(subject).check()
        is_filtered = subject.variant != UNCLEANED and any(not each.hypothetical for each in subject.filters)
        files = tuple(map(user_file, settings.lexicons))
        sizes = (subject.manifest or {})["variants"] if recorded_study(subject.manifest) else {}
        one_in = 1 + sizes.get(UNCLEANED, 0) // UNCLEANED_PAGES_READ if is_filtered else None
        return cls(units, rivals, files, settings.seed, bool(settings.group), one_in, coding)

    @property
    def lexicons(self) -> list[Lexicon]:
        """Our SocialSent list holds only the 500 most extreme words, too few to rate a short window."""
        return [vader(), *map(user_lexicon, self.lexicon_files)]

    def observe(self, batch: engine.Batch) -> engine.Tables:
        whole = batch.whole_ledger() if self.reads_all_groups and batch.whole_ledger else batch
        documents = whole.included
        tally, mentions = Tally(self.seed), list(mentions_of(self.units, documents, self.lexicons))
        tally.add(documents, mentions, filtered=True)
        tally.add_forms(documents, matches_of(self.rivals, documents))
        if self.unfiltered_one_in:
            pages = whole.variants.get(UNCLEANED, whole.pages)
            pages = pages.where(pages.site_groups % self.unfiltered_one_in == 0)
            tally.add(pages, list(mentions_of(self.units, pages, self.lexicons)), filtered=False)
        rows = np.array([each.document for each in mentions], np.int64)
        about = documents.where(np.isin(np.arange(len(documents)), rows))
        every = np.ones(len(about), np.bool_)
        return tally.tables() | {
            "holders": Bags.of(about.words).totals(holder_bits(about), every, ~every),
            "english": count_english(batch, documents),
            "sources": count_alone(documents, rows),
            "codable": self.coding.observe(self.units, documents, mentions),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english, window = english_facts(merged, subject), dates.publication_window(subject)
        assumed = is_assumed(*merged.row("SELECT alone, documents FROM sources"))
        mentions = merged.query("SELECT * FROM mentions WHERE filtered = 1 ORDER BY ALL")
        mentions = with_pool(mentions, assumed, "cluster")
        years = {CAPTURED: dates.ALL_YEARS, PUBLISHED: window}
        dated = {axis: mentions[mentions[axis].between(*years[axis])] for axis in years}
        targets = [number for number, unit in enumerate(self.units) if unit.role == TARGET]
        of_targets = {axis: rows[rows["unit"].isin(targets)] for axis, rows in dated.items()}
        if not (spanning := {axis: rows for axis, rows in of_targets.items() if rows[axis].nunique() > 1}):
            raise _lack(mentions["unit"].isin(targets).any(), subject)
        axes = dates.leading_first(spanning, subject)
        periods = {axis: dates.period_years(spanning[axis], axis) for axis in axes}
        spans = {axis: years[axis] for axis in axes}
        encoder, sentences = _encoder(subject), with_pool(_sentences(merged, spans), assumed, "cluster")
        context_words = breadth.context_words(sentences.query("filtered == 1"))
        cut = breadth.cut_to(context_words, sentences)
        vectors = encoder.stored_vectors(list(cut["text"]), merged.store, "usage") if encoder else np.empty(0)
        merged.keep("words")

        def scales_by(axis: str, filtered: bool) -> dict[str, pd.DataFrame]:
            _date_by(merged, axis, years[axis], filtered, assumed)
            scales = list(rated_scales(merged, self.units, self.lexicons))
            # A collection's pages were chosen for holding the terms, so only its trend gives their frequency.
            if not recorded_study(subject.manifest):
                scales.insert(0, frequency_scale(merged, self.units))
            if encoder:
                own = cut[(cut["dated_by"] == axis) & (cut["filtered"] == filtered)]
                series = {
                    unit: breadth.breadth_series(own[own["unit"] == number], vectors, periods[axis])
                    for number, unit in enumerate(self.units)
                }
                scales.append(Scale(encoder.name, BREADTH, series))
            return scale_tables(merged, self.units, scales, periods[axis])

        by_axis = {
            axis: scales_by(axis, filtered=True)
            | form_tables(merged, self.rivals)
            | collocates.collocate_tables(merged, self.units)
            for axis in axes
        }
        tables = {name: _stacked({axis: by_axis[axis][name] for axis in axes}) for name in by_axis[axes[0]]}
        decide([tables["usage_slopes"], tables["usage_form_slopes"]], can_test=not assumed)
        decide([tables["usage_changes"]], can_test=not assumed)
        tables["usage_changes"] = _leading_changes(tables["usage_changes"])
        unfiltered = (
            scales_by(axes[0], filtered=False)["usage_slopes"].assign(dated_by=axes[0])
            if self.unfiltered_one_in
            else pd.DataFrame()
        )
        tables["usage_sensitivity"] = sensitivity_table(tables["usage_slopes"], unfiltered, axes[0])
        shown = _shown_scales(tables["usage_slopes"], axes[0])
        tables |= _apart(tables["usage_slopes"], tables["usage_periods"])
        frames = self.coding.finish(merged, subject, spans, self.lexicons, assumed)
        tables |= frames.tables
        for name in tables.keys() & {"usage_code_slopes", "usage_code_mix"}:
            decide([tables[name]], can_test=not assumed)
        mentioned = set(tables["usage_slopes"]["unit"])
        facts = {
            "english": english,
            "independence_assumed": assumed,
            "source_field": telling_field(subject.corpus) if assumed else None,
            "axes": axes,
            "period_years": periods,
            "targets": [unit.name for unit in self.units if unit.role == TARGET],
            "baselines": [unit.name for unit in self.units if unit.role == BASELINE],
            "never_mentioned": [unit.name for unit in self.units if unit.name not in mentioned],
            "mentions": int(mentions["mentions"].sum()),
            "dated_mentions": {axis: int(rows["mentions"].sum()) for axis, rows in dated.items()},
            "publication_window": None if window == dates.ALL_YEARS else list(window),
            "shown": shown,
            "shown_lexicon": shown["sentiment"]["lexicon"],
            "shown_dimension": shown["sentiment"]["dimension"],
            "shifts": _shifts(tables["usage_slopes"], axes[0]),
            "lexicons": [lexicon.name for lexicon in self.lexicons],
            "lexicon_references": lexicon_references(self.lexicons),
            "collocates": _collocates_in_lines(tables["usage_collocates"], axes[0]),
            "example_word": self.units[targets[0]].terms[0].name,
            "unfiltered_one_in": self.unfiltered_one_in,
            "window_words": WINDOW_WORDS,
            "encoder": encoder and encoder.name,
            "context_words": context_words,
            "sentences_a_year": breadth.SENTENCES_A_YEAR,
            "short_sentences": float(1 - cut["filtered"].sum() / sentences["filtered"].sum()),
            "frames": {
                **frames.facts,
                "mentions": int(mentions["mentions"][mentions["unit"].isin(targets)].sum()),
            },
            "min_sites": MIN_CLUSTERS,
            "min_sites_a_year": MIN_CLUSTERS_A_YEAR,
            "min_sites_a_word": collocates.MIN_SITES,
        }
        return engine.Findings(tables, facts)


def _encoder(subject: engine.Subject) -> Encoder | None:
    with suppress(Unavailable):
        encoder = encoder_of(subject)
        subject.resources.extend((encoder.tokenizer, encoder.model))
        return encoder
    return None


def _sentences(merged: engine.Merged, years: Mapping[str, tuple[int, int]]) -> pd.DataFrame:
    """Those that an estimate needs. The pages before the filters are taken by the leading date only."""
    rows, lead = merged.frame("sentences"), next(iter(years))
    dated = [rows[(rows["dated_by"] == axis) & rows["year"].between(*span)] for axis, span in years.items()]
    return pd.concat(dated).query("filtered == 1 or dated_by == @lead", local_dict={"lead": lead})


def _date_by(merged: engine.Merged, axis: str, span: tuple[int, int], filtered: bool, assumed: bool) -> None:
    columns = f"* REPLACE ({pool_sql(assumed, 'cluster')} AS cluster), {axis}::BIGINT AS year"
    for name in DATED_TABLES:
        merged.connection.execute(
            f"CREATE OR REPLACE TEMP VIEW dated_{name} AS SELECT {columns} FROM {name} "
            f"WHERE filtered = {int(filtered)} AND {axis} BETWEEN {int(span[0])} AND {int(span[1])}"
        )


def _apart(slopes: pd.DataFrame, periods: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Frequency's slopes are in another unit than the rest, and so have a table of their own."""
    is_rate, wide = slopes["dimension"] == FREQUENCY, periods[periods["dimension"] == BREADTH]
    tables = {
        "usage_slopes": slopes[~is_rate].astype({"words": "Int64", "rated_words": "Int64"}),
        "usage_frequency_slopes": slopes[is_rate].drop(columns=["lexicon", "dimension", *_OF_RATINGS]),
        "usage_breadth": wide.drop(columns=["lexicon", "dimension"]).rename(columns={"count": "mentions"}),
    }
    return {name: table.reset_index(drop=True) for name, table in tables.items()}


def _lack(is_mentioned: bool, subject: engine.Subject) -> engine.NotMeasured:
    command = "ccaudit datasheet --corpus CORPUS"
    if not is_mentioned:
        return engine.NotMeasured("No English document holds any of the terms.", f"{command} --term WORD")
    is_collected = "collection" in (subject.manifest or {})
    remedy = "ccaudit collect --corpus CORPUS" if is_collected else f"{command} --date-field FIELD"
    return engine.NotMeasured("The documents that hold the terms are undated, or all of one year.", remedy)


def _stacked(by_axis: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    parts = [table.assign(dated_by=axis) for axis, table in by_axis.items()]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def decide(tables: Sequence[pd.DataFrame], can_test: bool) -> None:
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


def _shown_scales(slopes: pd.DataFrame, axis: str) -> dict[str, dict[str, str]]:
    """For each question that was measured, the scale that its panel shows."""
    ranked = best_first(slopes).sort_values("dated_by", key=lambda dates: dates != axis, kind="stable")
    best = {row["question"]: row for row in engine.records(ranked.drop_duplicates("question"))}
    return {each: engine.picked(best[each], "lexicon", "dimension") for each in QUESTIONS if each in best}
