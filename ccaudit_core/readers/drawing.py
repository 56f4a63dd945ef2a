"""Draws a random part of a corpus's files or parts of files, from their names and sizes alone."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import xxhash

from ccaudit_core.errors import InputError

FEWEST_DRAWN = 2  # One unit says nothing of how much units differ.
FEW_FAMILIES = 5
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # Its multiples fall into the widest gaps left by the earlier ones.
_BYTES = {"b": 1, **{f"{p}b": 1000**n for n, p in enumerate("kmgt", 1)}}
_BYTES |= {f"{p}ib": 1024**n for n, p in enumerate("kmgt", 1)}
_AMOUNT = re.compile(rf"(\d+\.?\d*|\.\d+)\s*(%|{'|'.join(_BYTES)})")
# The number that tells a file from its siblings, with all that follows it: `00003-of-01024-5f3a.parquet`.
_SERIAL = re.compile(r"\d+-of-\d+[^/#]*$|\d+[^/\d]*$")


@dataclass(frozen=True)
class DrawnPart:
    """The part of a corpus that `--read` chose."""

    typed: str
    unit: str
    """`file`, or `part of a file`."""
    sizes: Mapping[str, int] = field(repr=False)
    """The stored bytes of every unit of the corpus, by name."""
    drawn: tuple[str, ...]

    @classmethod
    def of(cls, typed: str, sizes: Mapping[str, int], seed: int, unit: str = "file") -> "DrawnPart | None":
        """None where the part would be the whole corpus. A larger part holds all of a smaller one."""
        sizes = {name: size for name, size in sizes.items() if size}
        count = max(FEWEST_DRAWN, math.ceil(wanted_share(typed, sum(sizes.values())) * len(sizes)))
        places = _places_in_the_draw(sizes, seed)
        count = max(count, sum(place < 0 for place in places.values()))
        if count >= len(sizes):
            return None
        return cls(typed, unit, sizes, tuple(sorted(sorted(places, key=places.__getitem__)[:count])))

    @property
    def share(self) -> float:
        """Of the stored bytes."""
        return sum(self.sizes[name] for name in self.drawn) / sum(self.sizes.values())

    def described(self) -> dict[str, Any]:
        """What the results say of it."""
        stored, drawn = sum(self.sizes.values()), set(self.drawn)
        unseen = (name for family in families(self.sizes) if drawn.isdisjoint(family) for name in family)
        return {
            "unit": self.unit,
            "units": len(self.sizes),
            "units_read": len(self.drawn),
            "stored_bytes": stored,
            "share": self.share,
            "share_in_unread_families": sum(self.sizes[name] for name in unseen) / stored,
        }


def wanted_share(typed: str, corpus_bytes: int) -> Fraction:
    amount = _AMOUNT.fullmatch(typed.strip().lower())
    if not amount or not Fraction(amount[1]) or (amount[2] == "%" and Fraction(amount[1]) > 100):
        raise InputError(f"--read {typed}: give a share above 0 and up to 100, as 2%, or a size, as 5GB.")
    number = Fraction(amount[1])
    return number / 100 if amount[2] == "%" else number * _BYTES[amount[2]] / max(corpus_bytes, 1)


def families(names: Iterable[str]) -> list[list[str]]:
    """Units whose names differ only in their last number. They are usually one dump or one source."""
    found = defaultdict(list)
    for name in sorted(names, key=lambda name: (len(name), name)):
        folder, _, file = name.rpartition("/")
        found[folder, _SERIAL.sub("", file)].append(name)
    return list(found.values())


def _places_in_the_draw(names: Iterable[str], seed: int) -> dict[str, float]:
    """Each family is shuffled and spaced evenly from 0 to 1, so the lowest places hold their share of each.

    Where families are few, some units of each are always drawn. Those have a place below 0.
    """

    def chance(text: str) -> float:
        return xxhash.xxh3_64_intdigest(text.encode(errors="surrogateescape"), seed=seed) / 2**64

    def spread(family: list[str]) -> list[str]:
        """Neighbours often share a source, so any opening of this order lies evenly along the family."""
        start = chance(family[0])
        return [
            name
            for _, name in sorted(
                ((start + turn * _GOLDEN_RATIO) % 1, name) for turn, name in enumerate(family)
            )
        ]

    found = families(names)
    always = FEWEST_DRAWN if len(found) <= FEW_FAMILIES else 0
    return {
        name: -1 if turn < always else (turn + chance(f"the family of {family[0]}")) / len(family)
        for family in found
        for turn, name in enumerate(spread(family))
    }
