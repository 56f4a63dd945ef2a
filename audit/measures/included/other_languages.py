"""For each language but English: the clusters of its text, and the words that mark removed and kept text.

The pass only draws a small sample of openings for each language. All the work on words comes after it.
"""

import runpy
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import DETAIL, Finding, Population
from ccaudit_audit.engine.disclosure import BITS, bit_columns, holder_bits, publishable_sql
from ccaudit_audit.engine.sampled_view import is_unasked
from ccaudit_audit.measures.excluded import clusters, projection
from ccaudit_audit.measures.excluded.distinctive_words import MAX_REPEATS, WORDS_NAMED
from ccaudit_audit.stats.bags import ADDRESS_LIKE, MAX_LETTERS, MIN_LETTERS, Bags
from ccaudit_audit.stats.log_odds import distinctive_words
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.fields import UNKNOWN, Field
from ccaudit_core.text.alphabet import SEPARATOR, every_script, part_of_a_word
from ccaudit_core.text.english import ENGLISH
from ccaudit_core.text.language_codes import NAMES, our_code
from ccaudit_core.text.words import plain_words

MIN_DOCUMENTS, MAX_PER_SIDE, OPENING_CHARACTERS = 30, 300, 2000
MAX_LANGUAGES, MAX_CLUSTERS = 50, 8
MAX_SHARE_HOLDING = 0.6
"""A word in more of a language's documents is taken for a stop word, even if no list has it."""
SIDES = ("removed", "kept")
_WORDS_IN_A_TERM = 1.2  # That is 2 Han characters, 3 kana or 4 Thai letters.


@engine.register("other_languages", view="included", place=42)
class OtherLanguages(engine.Measure):
    reads_verdicts = finishes_on_worker = True

    language: Field
    filter: str | None
    """None for the what-if that nobody asked for, which would remove every such page for its language."""
    sample: int
    seed: int

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        name, settings = None if is_unasked(subject) else subject.filters[0].name, subject.settings
        return cls(subject.corpus.language, name, min(settings.sample, MAX_PER_SIDE), settings.seed)

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        return {"drawn": engine.Lowest(self.sample, ("language", "removed")), "sizes": engine.Sum("language")}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        verdicts = batch.verdicts.of_filter(self.filter) if self.filter else None
        pages = verdicts.documents if verdicts else batch.included
        removed = verdicts.removed if verdicts else np.zeros(len(pages), np.bool_)
        codes = [str(code or UNKNOWN) for code in self.language(pages)]
        wanted = np.array([code != UNKNOWN and our_code(code) != ENGLISH for code in codes], np.bool_)
        if verdicts:
            wanted &= verdicts.judged
        pages, sides = pages.where(wanted), {"removed": removed[wanted], "kept": ~removed[wanted]}
        sizes = engine.table_of(language=np.array(codes, object)[wanted].tolist(), **sides)
        drawn = engine.table_of(
            language=sizes["language"],
            removed=sides["removed"],
            rank=pages.ranks(self.seed),
            text=[text[:OPENING_CHARACTERS] for text in pages.text],
            **bit_columns(holder_bits(pages)),
        )
        return {"drawn": drawn, "sizes": sizes}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        sizes = merged.query("SELECT * FROM sizes ORDER BY kept + removed DESC, language")
        large = sizes[sizes["kept"] + sizes["removed"] >= MIN_DOCUMENTS].head(MAX_LANGUAGES)
        merged.keep("drawn")
        languages, groups, words = [], [], []
        for row in engine.records(large):
            code = row["language"]
            drawn = merged.query("SELECT * FROM drawn WHERE language = ? ORDER BY rank, removed", code)
            if not (found := self._described(merged, drawn, _stop_words(our_code(code)))):
                continue
            names = {"language": code, "language_name": NAMES.get(our_code(code) or "", code)}
            groups.append(engine.led_by(found[0].assign(**names), *names))
            words.append(engine.led_by(found[1].assign(**names), *names))
            marking = found[1].groupby("side").head(WORDS_NAMED)
            by_side = {f"{side}_words": marking["word"][marking["side"] == side].tolist() for side in SIDES}
            languages.append(row | names | by_side)
        if not languages:
            raise engine.NotApplicable
        tables = {"language_clusters": groups, "language_words": words}
        facts = {"languages": languages, "left_out": len(sizes) - len(languages), "sample": self.sample}
        facts |= {"filter": self.filter and subject.filters[0].described(), "min_documents": MIN_DOCUMENTS}
        return engine.Findings({name: pd.concat(tables[name], ignore_index=True) for name in tables}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        names = [each["language_name"] for each in facts["languages"]]
        numbers = {"names": names, "left_out": facts["left_out"]}
        yield Finding("described", DETAIL, Population(len(names), "language"), numbers)

    def _described(
        self, merged: engine.Merged, drawn: pd.DataFrame, stop_words: Collection[str]
    ) -> tuple[pd.DataFrame, pd.DataFrame] | None:
        """One language's clusters and words. None where too few of its words may be published."""
        from sklearn.feature_extraction.text import CountVectorizer

        def telling_terms(text: str) -> list[str]:
            return [term for term in terms_of(text) if term not in stop_words]

        counter = CountVectorizer(analyzer=telling_terms, min_df=2, max_df=MAX_SHARE_HOLDING)
        try:
            counts = counter.fit_transform(drawn["text"])
        except ValueError:  # It found no term.
            return None
        terms, removed = counter.get_feature_names_out(), drawn["removed"].to_numpy()
        entries = counts.indices.astype(np.int64), np.minimum(counts.data, MAX_REPEATS), counts.indptr
        bags = Bags(np.arange(len(terms), dtype=np.uint64), pa.array(terms), *entries)
        merged.connection.register("totals", bags.totals(drawn[list(BITS)].to_numpy(), removed, ~removed))
        is_public = publishable_sql("first_", "second_")
        public = merged.query(f"SELECT hash FROM totals WHERE {is_public} ORDER BY 1")
        columns, rows = public["hash"].to_numpy(), np.arange(len(drawn))
        sample = projection.TermCounts(
            terms[columns], [counts[:, columns]], rows.astype(np.uint64), rows, rows, rows
        )
        if not (components := projection.principal_components(sample, clusters.DIMENSIONS, self.seed)):
            return None
        labels = clusters.k_means(components.coordinates, self.seed, MAX_CLUSTERS)
        table = clusters.described(sample, labels, is_whole=True)[["cluster", "top_terms"]]
        for side, chosen in zip(SIDES, (removed, ~removed), strict=True):
            table[f"sampled_{side}"] = np.bincount(labels[chosen], minlength=len(table) + 1)[1:]
        words = distinctive_words(merged, "totals", *SIDES)
        return table, words if min(removed.sum(), (~removed).sum()) >= MIN_TO_RANK else words.head(0)


def _stop_words(code: str | None) -> Collection[str]:
    """spaCy's, if it has the language. Its file holds only the list, and importing spaCy takes seconds."""
    path = Path(str(distribution("spacy").locate_file(f"spacy/lang/{code}/stop_words.py")))
    return set(runpy.run_path(str(path)).get("STOP_WORDS", ())) if path.exists() else ()


def terms_of(text: str) -> list[str]:
    """Its words or, in a script without spaces, each run of letters that is about as long as a word."""
    return [term for chunk in text.split() if not ADDRESS_LIKE.search(chunk) for term in _terms_in(chunk)]


@lru_cache(maxsize=20_000)
def _terms_in(chunk: str) -> list[str]:
    terms = []
    for _, letters in groupby(chunk, lambda letter: every_script(letter).role == SEPARATOR):
        for part, run in groupby(plain_words("".join(letters)), lambda word: part_of_a_word(word[0])):
            words, size = list(run), round(_WORDS_IN_A_TERM / part)
            terms += ["".join(words[at : at + size]) for at in range(len(words) - size + 1)]
    return [
        term for term in terms if MIN_LETTERS <= len(term) <= MAX_LETTERS and not any(map(str.isdigit, term))
    ]
