"""`--where`: the slice of a corpus that meets every condition, and the counts of what was left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import key_of
from ccaudit_core.readers.conditions import Condition
from ccaudit_core.readers.shards import Corpus, ReadLog, Shard
from ccaudit_core.runtime.progress import log as console
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

READ, CHOSEN = "read", "chosen"


def conditions_of(where: Sequence[str]) -> tuple[Condition, ...]:
    return tuple(dict.fromkeys(map(Condition.parse, where)))


def meeting(conditions: Sequence[Condition], documents: Documents, log: ReadLog, counted: Mask) -> Mask:
    """Which documents meet every condition. Only those in `counted` enter the log."""
    chosen = np.ones(len(documents), np.bool_)
    for condition in conditions:
        met, has_field = condition.judge(documents)
        chosen &= met
        log.slice[f"met {condition}"] += int((met & counted).sum())
        log.slice[f"lacking {condition}"] += int((~has_field & counted).sum())
    log.slice.update({READ: int(counted.sum()), CHOSEN: int((chosen & counted).sum())})
    return chosen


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
        needed = list(dict.fromkeys([*fields, *(condition.field for condition in self.conditions)]))
        for documents in self.whole.read(log, needed):
            chosen = meeting(self.conditions, documents, log, np.full(len(documents), self.is_counted))
            if chosen.any():
                yield documents.where(chosen)


def whole_of(shard: Shard) -> Shard:
    return shard.whole if isinstance(shard, SlicedShard) else shard


def sliced(corpus: Corpus, where: Sequence[str], is_removed_text: bool = False) -> Corpus:
    """Text that an early stage removed may lack a field that a later stage adds, so it is not refused."""
    if not (conditions := conditions_of(where)):
        return corpus
    for condition in () if is_removed_text else conditions:
        corpus.require_field(condition.field, "--where")
    shards = [SlicedShard(shard, conditions, not is_removed_text) for shard in corpus.shards]
    return replace(corpus, shards=shards, unsliced_shards=corpus.shards)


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


def require_some(corpus_name: str, described: dict[str, Any] | None) -> None:
    if described and described[READ] and not described[CHOSEN]:
        raise InputError(
            f"{corpus_name}: no document meets --where. {slice_sentence(described)} "
            "Check the values and their letter case; datasheet --by FIELD shows a field's values."
        )


def report_slice(corpus_name: str, where: Sequence[str], counts: Counter[str]) -> None:
    """Says on the console what the conditions chose. Refuses a slice with nothing in it."""
    if described := describe_slice(where, counts):
        require_some(corpus_name, described)
        console.info("%s", slice_sentence(described))
