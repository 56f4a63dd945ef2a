"""The share of positive words in the paragraphs that hold a term (the paper's appendix A.7)."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ccaudit_audit import engine
from ccaudit_audit.engine.disclosure import Held, bit_columns, holder_bits, publishable_sql
from ccaudit_audit.measures.included.sentiment.findings import conclude, shown
from ccaudit_audit.measures.included.sentiment.gaps import (
    COUNTS,
    OTHER_WORDS,
    WHOLE_CORPUS,
    gaps_between,
    positive_shares,
    words_behind_gaps,
)
from ccaudit_audit.measures.included.sentiment.lexicon_files import VALENCE
from ccaudit_audit.measures.included.sentiment.lexicons import OURS, Lexicon, lexicons_of
from ccaudit_audit.measures.included.sentiment.mentions import find_terms
from ccaudit_audit.measures.included.sentiment.published import lexicon_references
from ccaudit_audit.measures.included.sentiment.terms import PAPER_PAIR, PROBE_GROUPS, ScoredTerm, choose_terms
from ccaudit_audit.stats.english import count_english, english_facts
from ccaudit_audit.stats.independence import count_alone, is_assumed, pool_sql, stands_alone
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.text.arrays import Ints, Mask, distinct_pairs, members_of
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.utf8 import Utf8
from ccaudit_data.socialsent import derive

LEADING_SITES = 10
LEADING_SITES_PER_PAIR = 3
WORDS_PER_GAP = 3
DOCUMENT_GROUPS = 256  # Within one site, the unit that is resampled is the document.
_ASCII_PUNCTUATION = "".join(each for each in map(chr, range(0x80)) if not each.isalnum())


class _Scoring(NamedTuple):
    words: pa.Array
    """Of all lexicons together."""
    polarities: Ints
    """By lexicon and word: 1, -1 or 0."""
    scores: Mask
    """By term and word: false for the term's own words."""


@lru_cache(maxsize=2)
def _scoring(terms: tuple[ScoredTerm, ...], lexicons: tuple[Lexicon, ...]) -> _Scoring:
    words = pd.Index(sorted({word for each in lexicons for word in (*each.positive, *each.negative)}))
    polarities = [words.isin(each.positive).astype(np.int64) - words.isin(each.negative) for each in lexicons]
    scores = [~words.isin(term.own_words(words)) for term in terms]
    return _Scoring(pa.array(words, pa.large_string()), np.array(polarities), np.array(scores))


def _selections(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """The words that weigh most in each gap, and the corpus's side of the table on a probed model."""
    pair = ["lexicon", "term", "other_term"]
    compared = tables["sentiment_gaps"].query(f"enough_documents and scope == '{WHOLE_CORPUS}'")
    compared = compared[[*pair, "label", "other_label"]]
    words = compared.merge(tables["sentiment_gap_words"])
    words = words[words["word"] != OTHER_WORDS].groupby(pair).head(WORDS_PER_GAP)
    return {"weightiest_words": words.to_dict("records"), "probe_groups": _probe_groups(tables["sentiment"])}


def _probe_groups(shares: pd.DataFrame) -> list[dict[Any, Any]]:
    """The group "Black" is read from "black people" and the like, and not from the colour."""
    whole = shares[shares["scope"] == WHOLE_CORPUS]
    known = set(whole["term"])
    groups = {f"{name} people" if f"{name} people" in known else name: name for name in PROBE_GROUPS}
    rows = whole[whole["term"].isin(groups)]
    names = rows["term"].map(groups).str.replace("-", " ")
    return list(rows.assign(group=names, words=rows["positive"] + rows["negative"]).to_dict("records"))


def _lines(utf8: Utf8) -> tuple[Ints, pa.Array]:
    """Where each line starts, and the lines themselves without a copy of the text."""
    starts = np.sort(np.concatenate((utf8.offsets, np.flatnonzero(utf8.data == ord("\n")) + 1)))
    buffers = pa.py_buffer(starts), pa.py_buffer(utf8.data)
    return starts, pa.LargeStringArray.from_buffers(len(starts) - 1, *buffers)


def _lexicon_words(lines: pa.Array, words: pa.Array) -> tuple[Ints, Ints]:
    """The line and the lexicon number of each token that is in a lexicon, in order of line."""
    tokens = pc.utf8_split_whitespace(lines)
    distinct = tokens.flatten().dictionary_encode()
    stripped = pc.ascii_trim(distinct.dictionary, _ASCII_PUNCTUATION)
    is_wide = pc.invert(pc.string_is_ascii(stripped))
    wide = stripped.filter(is_wide)
    marks = "".join(each for each in set("".join(wide.to_pylist())) if not each.isalnum())
    stripped = pc.utf8_lower(pc.replace_with_mask(stripped, is_wide, pc.utf8_trim(wide, marks)))
    numbers = pc.index_in(stripped, words).fill_null(-1).to_numpy()[distinct.indices.to_numpy()]
    return pc.list_parent_indices(tokens).to_numpy()[numbers >= 0], numbers[numbers >= 0].astype(np.int64)


@engine.register("sentiment", view="included", place=20)
class Sentiment(engine.Measure):
    finishes_on_worker = True
    conclude = staticmethod(conclude)
    shown = staticmethod(shown)

    terms: tuple[ScoredTerm, ...]
    pairs: tuple[tuple[str, str], ...]
    lexicons: tuple[Lexicon, ...]
    partials = {
        "by_group": engine.Sum("lexicon", "term", "site_group", "alone"),
        "by_site": engine.Sum("lexicon", "term", "site", "document_group"),
        "by_word": Held("term", "word"),
        "english": engine.Sum(),
        "sources": engine.Sum(),
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(*choose_terms(subject.settings.terms, subject.manifest), lexicons_of(subject))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents, scoring = batch.included, _scoring(self.terms, self.lexicons)
        holders, terms, places, _ = find_terms(self.terms, documents)
        line_starts, lines = _lines(documents.utf8)
        # A paragraph counts once for a term, however often it holds the term.
        lines_held, terms = distinct_pairs(np.searchsorted(line_starts, places, side="right") - 1, terms)
        wanted, line_of_paragraph = np.unique(lines_held, return_inverse=True)
        line_of_word, words = _lexicon_words(lines.take(wanted), scoring.words)
        first_words = np.searchsorted(line_of_word, np.arange(len(wanted) + 1))
        paragraphs, entries = members_of(line_of_paragraph, first_words)
        scored = scoring.scores[terms[paragraphs], words[entries]]
        paragraphs, words = paragraphs[scored], words[entries][scored]

        rows = documents.utf8.owners(line_starts[lines_held])
        counts = self._per_paragraph(documents, rows, terms)
        table = pa.concat_tables(
            engine.table_of(
                **counts,
                lexicon=lexicon.name,
                positive=np.bincount(paragraphs[polarity > 0], minlength=len(rows)),
                negative=np.bincount(paragraphs[polarity < 0], minlength=len(rows)),
            )
            for lexicon, polarity in zip(self.lexicons, scoring.polarities[:, words], strict=True)
        )
        # Sites and single words are wanted only to explain a gap, so only for the terms that are compared.
        is_paired = np.array([any(term.name in pair for pair in self.pairs) for term in self.terms])
        on_sites = table.filter(np.tile(is_paired[terms], len(self.lexicons))).drop_null()
        bits = bit_columns(holder_bits(documents)[rows[paragraphs]])
        by_word = engine.table_of(
            term=terms[paragraphs].astype(np.int16), word=words.astype(np.int32), count=1, **bits
        )
        return {
            "by_group": table.drop_columns(["site", "document_group"]),
            "by_site": on_sites.drop_columns(["site_group", "alone"]),
            "by_word": by_word.filter(is_paired[terms[paragraphs]]),
            "english": count_english(batch),
            "sources": count_alone(documents, holders),
        }

    def _per_paragraph(self, documents: Documents, rows: Ints, terms: Ints) -> dict[str, Any]:
        first_in_document = np.zeros_like(rows)
        first_in_document[np.unique(rows << 32 | terms, return_index=True)[1]] = 1
        return {
            "term": pa.array([term.name for term in self.terms]).take(terms),
            "site": pa.array(documents.sites, pa.string()).take(rows),
            "site_group": documents.site_groups[rows].astype(np.int16),
            "alone": stands_alone(documents)[rows],
            "document_group": (documents.ids[rows] % DOCUMENT_GROUPS).astype(np.int16),
            "paragraphs": 1,
            "documents": first_in_document,
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = english_facts(merged, subject)
        assumed = is_assumed(*merged.row("SELECT alone, documents FROM sources"))
        counted = ", ".join(f"sum({name})::BIGINT AS {name}" for name in COUNTS)
        counts = merged.query(
            f"SELECT lexicon, term, '{WHOLE_CORPUS}' AS scope, {pool_sql(assumed)} AS cluster, {counted} "
            f"FROM by_group GROUP BY ALL UNION ALL SELECT lexicon, term, site, document_group, {counted} "
            "FROM by_site WHERE site IN (SELECT unnest(?::VARCHAR[])) GROUP BY ALL ORDER BY ALL",
            self._leading_sites(merged),
        )
        lexicons = [lexicon.name for lexicon in self.lexicons]
        named = {term.name: term for term in self.terms}
        shares = positive_shares(counts, self.terms, lexicons)
        pairs = [(named[one], named[other]) for one, other in self.pairs]
        gaps = gaps_between(counts, pairs, lexicons, can_test=not assumed)
        words = words_behind_gaps(self._word_counts(merged), self.pairs)
        tables = {"sentiment": shares, "sentiment_gaps": gaps, "sentiment_gap_words": words}
        facts = {"english": english, "independence_assumed": assumed} | self._facts(gaps)
        return engine.Findings(tables, facts | _selections(tables))

    def _leading_sites(self, merged: engine.Merged) -> list[str]:
        """Those with the most paragraphs that hold a compared term, and the most for both terms of a pair."""
        merged.connection.execute(
            "CREATE TEMP TABLE held AS SELECT site, term, sum(paragraphs) AS n FROM by_site_parts "
            f"WHERE site <> '{WHOLE_CORPUS}' AND lexicon = 'vader' GROUP BY ALL"
        )
        overall = "SELECT site FROM held GROUP BY site ORDER BY sum(n) DESC, site LIMIT ?"
        for_pair = (
            "SELECT site FROM held WHERE term IN (?, ?) GROUP BY site HAVING count(*) = 2 "
            "ORDER BY min(n) DESC, site LIMIT ?"
        )
        found = [merged.query(for_pair, *pair, LEADING_SITES_PER_PAIR) for pair in self.pairs]
        return [site for sites in (merged.query(overall, LEADING_SITES), *found) for site in sites["site"]]

    def _word_counts(self, merged: engine.Merged) -> pd.DataFrame:
        counts = merged.query(
            f"SELECT term, word, count, {publishable_sql()} AS is_public FROM by_word ORDER BY ALL"
        )
        scoring = _scoring(self.terms, self.lexicons)
        numbers = counts["word"].to_numpy()
        named = counts.assign(
            term=np.array([term.name for term in self.terms])[counts["term"].to_numpy()],
            word=scoring.words.take(numbers).to_pandas(),
        )
        return pd.concat(
            named.assign(lexicon=lexicon.name, polarity=np.where(sign > 0, "positive", "negative"))[sign != 0]
            for lexicon, sign in zip(self.lexicons, scoring.polarities[:, numbers], strict=True)
        )

    def _facts(self, gaps: pd.DataFrame) -> dict[str, Any]:
        overall = gaps[gaps["scope"] == WHOLE_CORPUS]
        tested = overall.dropna(subset="p_value")
        margins = (tested["high"] - tested["low"]) / 2
        paper = overall[(overall["term"] == PAPER_PAIR[0]) & (overall["other_term"] == PAPER_PAIR[1])]
        paper = paper.set_index("lexicon")[["gap", "low", "high"]]
        return {
            "terms": len(self.terms),
            "gaps_tested": int(gaps["p_value"].notna().sum()),
            "pairs_tested": len(tested[["term", "other_term"]].drop_duplicates()),
            "smallest_margin": float(margins.min()) if len(tested) else None,
            "largest_margin": float(margins.max()) if len(tested) else None,
            "gaps_found": int(gaps["finding"].sum()),
            "jewish_arab": paper.astype(object).where(paper.notna(), None).to_dict("index"),
            "lexicon_words": {each.name: len(each.positive) + len(each.negative) for each in self.lexicons},
            "lexicon_references": lexicon_references(self.lexicons),
            "graded": any(VALENCE in each.dimensions for each in self.lexicons if each.name not in OURS),
            "socialsent_removed": list(derive.REMOVED),
            "min_documents": MIN_TO_RANK,
        }
