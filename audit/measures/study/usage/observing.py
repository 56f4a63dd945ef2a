"""What the pass keeps of each batch: sums by unit, year and site, and a sample of sentences."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.measures.study.usage.breadth import SENTENCES_A_YEAR, DistinctSentences, context_of
from ccaudit_audit.measures.study.usage.collocates import MILLION
from ccaudit_audit.measures.study.usage.dates import UNDATED
from ccaudit_audit.measures.study.usage.mentions import Mention
from ccaudit_audit.measures.study.usage.names import Name
from ccaudit_audit.measures.study.usage.ratings import NO_WORD
from ccaudit_audit.measures.study.usage.units import AXES
from ccaudit_audit.stats.independence import stands_alone
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english

_PLACE = dict.fromkeys(("filtered", *AXES, "cluster"), pa.int16()) | {"alone": pa.bool_()}
_UNIT = {**_PLACE, "unit": pa.int16()}
# By table: its keys, and the columns that are added up.
_SUMS = {
    "sizes": (_PLACE, ["words"]),
    "mentions": (_UNIT, ["mentions", "words", "documents"]),
    "ratings": (_UNIT | {"scale": pa.int16()}, ["count", "total"]),
    "words": (_UNIT | {"word": pa.string()}, ["uses"]),
    "forms": (_UNIT | {"form": pa.int16()}, ["mentions"]),
}
DATED_TABLES = tuple(_SUMS)
PARTIALS = {name: engine.Sum(*keys) for name, (keys, _) in _SUMS.items()} | {
    "sentences": DistinctSentences(SENTENCES_A_YEAR)
}
_SENTENCES = pa.schema(
    dict.fromkeys(("filtered", "unit", "cluster"), pa.int16())
    | {"alone": pa.bool_(), "year": pa.int16()}
    | {"dated_by": pa.string(), "rank": pa.uint64(), "before": pa.string(), "after": pa.string()}
)


class Tally:
    """Of a batch's documents, and perhaps of the same pages before any filter."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._sums = defaultdict[tuple[str, str], Counter[Any]](Counter)
        self._sentences: list[tuple[Any, ...]] = []

    def add(self, documents: Documents, mentions: Sequence[Mention], filtered: bool) -> None:
        sums, places = self._sums, _places(documents, filtered)
        for row in np.flatnonzero(is_english(documents)).tolist():
            sums["sizes", "words"][places[row]] += int(documents.words.counts[row])
        holding = {(mention.document, mention.unit) for mention in mentions}
        sums["mentions", "documents"].update((*places[row], unit) for row, unit in holding)
        for mention in mentions:
            _, *years, cluster, alone = places[mention.document]
            place, context = (*places[mention.document], mention.unit), context_of(mention, self._seed)
            sums["mentions", "mentions"][place] += 1
            sums["mentions", "words"][place] += len(mention.window)
            for scale, ratings in enumerate(mention.ratings.values()):
                sums["ratings", "count"][*place, scale] += len(ratings)
                sums["ratings", "total"][*place, scale] += sum(round(MILLION * each) for each in ratings)
            if filtered:
                sums["words", "uses"].update((*place, word) for word in mention.window if word != NO_WORD)
            dates = ((year, axis) for year, axis in zip(years, AXES, strict=True) if year != UNDATED)
            origin = int(filtered), mention.unit, cluster, alone
            self._sentences += [(*origin, *date, *context) for date in dates]

    def add_forms(self, documents: Documents, matches: Mapping[int, Sequence[Name]]) -> None:
        places = _places(documents, filtered=True)
        forms = ((*places[row], name.unit, name.term) for row, names in matches.items() for name in names)
        self._sums["forms", "mentions"].update(forms)

    def tables(self) -> dict[str, pa.Table]:
        tables = {"sentences": _table(self._sentences, _SENTENCES)}
        for name, (keys, columns) in _SUMS.items():
            sums = [self._sums[name, column] for column in columns]
            rows = [(*key, *(each[key] for each in sums)) for key in sums[0]]
            tables[name] = _table(rows, pa.schema(keys | dict.fromkeys(columns, pa.int64())))
        return tables


def _places(documents: Documents, filtered: bool) -> list[tuple[int, ...]]:
    years = ([year or UNDATED for year in documents.field(name)] for name in ("year", "published_year"))
    places = zip(*years, documents.site_groups.tolist(), stands_alone(documents).tolist(), strict=True)
    return [(int(filtered), *place) for place in places]


def _table(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table([*map(list, zip(*rows, strict=True))] or [[]] * len(schema), schema=schema)
