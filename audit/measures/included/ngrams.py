"""The word sequences that the most documents hold, counted exactly within a sample of documents."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch, holds_any
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.stats.shares import sample_share
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.hash_index import HashIndex
from ccaudit_core.text.masking import LONGEST_VALUE, without_private_values
from ccaudit_core.text.terms import TermMatcher
from ccaudit_core.text.words import Words, joined, plain_words

SIZES = (1, 2, 3, 5, 10)
LISTED, SHOWN_OF_EACH_SIZE = 100, 4
MIN_HOLDERS = 3  # A sequence in fewer documents could identify its writer, so it is not listed.
MAX_SAMPLE = 5000
MAX_DOCUMENT_CHARACTERS = 50_000
MAX_SAMPLE_CHARACTERS = 10_000_000  # About four CPU-seconds.
OVERLAP_WORDS = 3
COLUMNS = ["n", "ngram", "documents", "occurrences", "share", "low", "high"]
# Digits that masking leaves, as "555, 0143", could still be joined up from overlapping n-grams.
_WORD_WITH_DIGIT = re.compile(r"(?<![^\W_])[^\W\d_]*+\d[^\W_]*")
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@register("ngrams", view="included", place=60)
@dataclass(frozen=True)
class Ngrams(Measure):
    finishes_on_worker = True

    seed: int
    sample: int

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(subject.settings.seed, min(subject.settings.sample, MAX_SAMPLE))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"texts": Lowest(self.sample), "corpus": Sum(), "entries": Sum("entry")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        texts = [text[:MAX_DOCUMENT_CHARACTERS] for text in documents.text]
        columns = {
            "rank": documents.ranks(self.seed),
            "site_group": documents.site_groups,
            "text": pa.array(texts, pa.large_string()),
            "is_cut": pa.array([len(text) > MAX_DOCUMENT_CHARACTERS for text in documents.text], pa.bool_()),
        }
        entries = pa.array({entry for found in batch.blocklist_entries for entry in found}, pa.string())
        return {
            "texts": pa.table(columns),
            "corpus": pa.table({"documents": [len(documents)]}),
            "entries": pa.table({"entry": entries}),
        }

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        documents = int(merged.frame("corpus").iloc[0, 0])
        sample = _within_budget(merged)
        is_whole, too_few = len(sample) == documents, len(sample) < MIN_FOR_A_SHARE
        lines = list(map(_publishable_lines, sample["text"], sample["is_cut"]))
        words = Words.of([line for document in lines for line in document])
        holders = np.repeat(np.arange(len(lines)), [len(document) for document in lines])[words.owners]
        rows = [
            row | sample_share(holds, sample["site_group"], is_whole)
            for size in SIZES
            for row, holds in _commonest(words, holders, size, len(sample))
        ]
        table = pd.DataFrame(rows, columns=COLUMNS).sort_values(
            ["n", "documents", "ngram"], ascending=[True, False, True], ignore_index=True
        )
        spellings, blocklist = table["ngram"].tolist(), TermMatcher(_plain_entries(merged))
        table["blocklisted"] = holds_any(blocklist.terms_in_each(Words.of(spellings)))
        table["overlaps"] = np.fromiter(_overlapping(spellings), np.bool_)
        distinct = table[~table["overlaps"] & ~table["blocklisted"]]
        leaders = distinct.drop_duplicates("n")["ngram"].tolist()
        facts = {
            "commonest_longest": next(iter(table[table["n"] == SIZES[-1]].to_dict("records")), None),
            "shown": distinct.groupby("n").head(SHOWN_OF_EACH_SIZE)[COLUMNS].to_dict("records"),
            "example_pattern": r"\b" + leaders[-1].replace(" ", r"[\W_]+") + r"\b" if leaders else None,
            "documents": documents,
            "sampled": len(sample),
            "is_whole": is_whole,
            "too_few": too_few,
            "cut": int(sample["is_cut"].sum()),
            "max_characters": MAX_DOCUMENT_CHARACTERS,
            "min_documents": MIN_HOLDERS,
        }
        return Findings({"ngrams": table}, facts)


def _within_budget(merged: Merged) -> pd.DataFrame:
    """The documents of lowest rank that fit. Copies share a rank, so `head` drops those that do not fit."""
    sizes = merged.query("SELECT rank, length(text) AS characters FROM texts ORDER BY rank")
    ranks = sizes["rank"][sizes["characters"].cumsum() <= MAX_SAMPLE_CHARACTERS].tolist()
    lowest = merged.query("SELECT * FROM texts WHERE rank <= ? ORDER BY rank", max(ranks, default=0))
    return lowest.head(len(ranks))


def _plain_entries(merged: Merged) -> list[str]:
    """The blocklist's entries that the corpus holds, spelt as n-grams are."""
    return [joined(plain_words(entry)) for entry in merged.frame("entries")["entry"]]


def _publishable_lines(text: str, is_cut: bool) -> list[str]:
    """Half an address at a cut would get past masking, so the end of a cut text goes too."""
    masked = without_private_values(text)[: -LONGEST_VALUE if is_cut else None]
    return _WORD_WITH_DIGIT.sub("\n", masked).split("\n")


def _commonest(
    words: Words, holders: Ints, size: int, documents: int
) -> Iterator[tuple[dict[str, Any], Ints]]:
    """Each of the commonest n-grams, with a flag for each document. `holders` is each word's document."""
    hashes, first_words = words.ngrams(size)
    numbers, first_places = HashIndex().add(hashes)
    owners = holders[first_words]
    _, once_each = HashIndex().add(hashes + owners.astype(np.uint64) * _SCRAMBLE)
    held, held_by = numbers[once_each], owners[once_each]
    in_documents, occurrences = np.bincount(held), np.bincount(numbers)
    common = np.flatnonzero(in_documents >= MIN_HOLDERS)
    listed = common[np.argsort(-in_documents[common], kind="stable")[:LISTED]]
    is_listed = np.isin(held, listed)
    held, held_by = held[is_listed], held_by[is_listed]
    for number in listed:
        spelling = joined(words.spell(first_words[first_places[number]] + np.arange(size)))
        counts = {"documents": int(in_documents[number]), "occurrences": int(occurrences[number])}
        yield (
            {"n": size, "ngram": spelling} | counts,
            np.bincount(held_by[held == number], minlength=documents),
        )


def _overlapping(ngrams: Sequence[str]) -> Iterator[bool]:
    """Whether each shares a run of words with an earlier one of its size, as windows on one sentence do."""
    seen: set[tuple[object, ...]] = set()
    for ngram in ngrams:
        words = plain_words(ngram)
        runs = {(len(words), *words[at : at + OVERLAP_WORDS]) for at in range(len(words) - OVERLAP_WORDS + 1)}
        yield not seen.isdisjoint(runs)
        seen |= runs
