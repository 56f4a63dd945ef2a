"""`--where`: the slice of a corpus that meets every condition, and the counts of what was left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import key_of
from ccaudit_core.readers.conditions import Condition, parse_conditions, record_fields_of
from ccaudit_core.readers.shards import Corpus, ReadLog, Shard
from ccaudit_core.runtime.progress import log as console
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

READ, CHOSEN = "read", "chosen"


def conditions_of(where: Sequence[str]) -> tuple[Condition, ...]:
    return tuple(dict.fromkeys(each for typed in where for each in parse_conditions(typed, "--where")))


def conditions_on(corpus: Corpus, where: Sequence[str]) -> tuple[Condition, ...]:
    return tuple(each.on(corpus, "--where") for each in conditions_of(where))


def meeting(
    conditions: Sequence[Condition], documents: Documents, log: ReadLog, counted: Mask, copied: Mask
) -> Mask:
    """Which documents meet every condition. Those `counted` enter the log. A copy may hold those `copied`."""
    outcomes = {each: each.judge(documents) for each in conditions}
    chosen = np.all([met for met, _ in outcomes.values()], axis=0)
    is_open = copied & np.all([met | ~has_field for met, has_field in outcomes.values()], axis=0)
    for condition, (met, has_field) in outcomes.items():
        log.slice[f"met {condition}"] += int((met & counted).sum())
        log.slice[f"lacking {condition}"] += int((~has_field & counted).sum())
        if log.refuses_doubt:
            condition.require_no_doubt(documents.where(is_open & ~has_field))
    log.slice.update({READ: int(counted.sum()), CHOSEN: int((chosen & counted).sum())})
    return np.asarray(chosen)


@dataclass(frozen=True)
class SlicedShard:
    whole: Shard
    conditions: tuple[Condition, ...]
    is_counted: bool = True
    """False for removed text, since the slice is stated as a share of the corpus itself."""

    @property
    def size(self) -> int:
        return self.whole.size

    @property
    def key(self) -> str:
        return key_of(self.whole.key, self.conditions, self.is_counted)

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        needed = list(dict.fromkeys([*fields, *record_fields_of(self.conditions)]))
        for documents in self.whole.read(log, needed):
            counted = np.full(len(documents), self.is_counted)
            chosen = meeting(self.conditions, documents, log, counted, counted)
            if chosen.any():
                yield documents.where(chosen)


def whole_of(shard: Shard) -> Shard:
    return shard.whole if isinstance(shard, SlicedShard) else shard


def sliced(corpus: Corpus, conditions: tuple[Condition, ...], is_counted: bool) -> Corpus:
    shards = [SlicedShard(shard, conditions, is_counted) for shard in corpus.shards]
    return replace(corpus, shards=shards, unsliced_shards=corpus.shards) if conditions else corpus


def describe_slice(where: Sequence[str], counts: Counter[str]) -> dict[str, Any] | None:
    """How many documents were read and chosen, and for each condition how many met it or lacked its field."""
    conditions = [
        {"condition": str(each), "field": each.field}
        | {outcome: counts[f"{outcome} {each}"] for outcome in ("met", "lacking")}
        for each in conditions_of(where)
    ]
    return {READ: counts[READ], CHOSEN: counts[CHOSEN], "conditions": conditions} if conditions else None


def slice_sentence(described: dict[str, Any]) -> str:
    parts = [
        f"{each['met']:,} meet {each['condition']!r}"
        + (f" ({each['lacking']:,} have no {each['field']} to compare)" if each["lacking"] else "")
        for each in described["conditions"]
    ]
    together = f"; {described[CHOSEN]:,} meet all" if len(parts) > 1 else ""
    return f"Of {described[READ]:,} documents, {'; '.join(parts)}{together}."


def require_some(corpus_name: str, where: Sequence[str], counts: Counter[str]) -> None:
    if (described := describe_slice(where, counts)) and counts[READ] and not counts[CHOSEN]:
        raise InputError(
            f"{corpus_name}: no document meets --where. {slice_sentence(described)} "
            "Check the values and their letter case; datasheet --by FIELD shows a field's values."
        )


def report_slice(corpus_name: str, where: Sequence[str], counts: Counter[str]) -> None:
    """Says on the console what the conditions chose. Refuses a slice with nothing in it."""
    require_some(corpus_name, where, counts)
    if described := describe_slice(where, counts):
        console.info("%s", slice_sentence(described))
