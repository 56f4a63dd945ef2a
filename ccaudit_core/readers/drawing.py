"""Draws a random part of a corpus's files or parts of files, from their names and sizes alone."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xxhash

from ccaudit_core.errors import InputError
from ccaudit_core.readers.records import WHOLE, Part
from ccaudit_core.text.arrays import Floats, Mask

FEWEST_DRAWN = 2  # One unit says nothing of how much units differ.
FEW_FAMILIES = 5
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # Its multiples fall into the widest gaps left by the earlier ones.
_BYTES = {"b": 1, **{f"{p}b": 1000**n for n, p in enumerate("kmgt", 1)}}
_BYTES |= {f"{p}ib": 1024**n for n, p in enumerate("kmgt", 1)}
_AMOUNT = re.compile(rf"(\d+\.?\d*|\.\d+)\s*(%|{'|'.join(_BYTES)})")
# The number that tells a file from its siblings, with all that follows it: `00003-of-01024-5f3a.parquet`.
# DataTrove, which wrote FineWeb, numbers a file twice: `002_00031.parquet`.
_SERIAL = re.compile(r"\d+-of-\d+.*|(^\d{3}_(?=\d{5}\.))?\d+\D*$")


class Unit(NamedTuple):
    """What is drawn: a file, or a piece of one."""

    file: str
    part: Part
    size: int

    @property
    def name(self) -> str:
        return self.part.name_in(self.file)


class Family(NamedTuple):
    """Files whose names differ only in their last number. They are usually one dump or one source."""

    units: int
    size: int
    drawn: Sequence[Unit]


@dataclass(frozen=True)
class DrawnPart:
    """The part of a corpus that `--read` chose."""

    typed: str
    unit: str
    """`file`, or `part of a file`."""
    families: Sequence[Family] = field(repr=False)

    @classmethod
    def of(
        cls,
        typed: str,
        sizes: Mapping[str, int],
        seed: int,
        unit: str = "file",
        pieces: Mapping[str, int] | None = None,
    ) -> "DrawnPart | None":
        """None where the part would be the whole corpus. A larger part holds all of a smaller one.

        `sizes` has each file's stored bytes, and `pieces` the number of pieces of each that is cut.
        """
        counts = {name: (pieces or {}).get(name, 1) for name, size in sizes.items() if size}
        found, units = families(counts), sum(counts.values())
        # Where families are few, some units of each are always drawn.
        always = FEWEST_DRAWN if len(found) <= FEW_FAMILIES else 0
        places = [_places(files[0], sum(map(counts.__getitem__, files)), always, seed) for files in found]
        wanted = math.ceil(wanted_share(typed, sum(sizes.values())) * units)
        wanted = max(FEWEST_DRAWN, wanted, sum(min(always, len(each)) for each in places))
        if wanted >= units:
            return None
        last = np.partition(np.concatenate(places), wanted - 1)[wanted - 1]
        drawn = [
            Family(len(own), sum(sizes[name] for name in files), _units(files, sizes, counts, own <= last))
            for files, own in zip(found, places, strict=True)
        ]
        return cls(typed, unit, drawn)

    @cached_property
    def drawn(self) -> Mapping[str, Unit]:
        """By name."""
        return {unit.name: unit for family in self.families for unit in family.drawn}

    @property
    def share(self) -> float:
        """Of the stored bytes."""
        return sum(unit.size for unit in self.drawn.values()) / sum(each.size for each in self.families)

    def described(self) -> dict[str, Any]:
        """What the results say of it."""
        stored = sum(each.size for each in self.families)
        return {
            "unit": self.unit,
            "units": sum(each.units for each in self.families),
            "units_read": len(self.drawn),
            "stored_bytes": stored,
            "share": self.share,
            "share_in_unread_families": sum(each.size for each in self.families if not each.drawn) / stored,
        }


def wanted_share(typed: str, corpus_bytes: int) -> Fraction:
    amount = _AMOUNT.fullmatch(typed.strip().lower())
    if not amount or not Fraction(amount[1]) or (amount[2] == "%" and Fraction(amount[1]) > 100):
        raise InputError(f"--read {typed}: give a share above 0 and up to 100, as 2%, or a size, as 5GB.")
    number = Fraction(amount[1])
    return number / 100 if amount[2] == "%" else number * _BYTES[amount[2]] / max(corpus_bytes, 1)


def families(names: Iterable[str]) -> list[list[str]]:
    """The files of each family, in their order."""
    found = defaultdict(list)
    for name in sorted(names, key=lambda name: (len(name), name)):
        folder, _, file = name.rpartition("/")
        found[folder, _SERIAL.sub("", file)].append(name)
    return list(found.values())


def _places(first_file: str, units: int, always: int, seed: int) -> Floats:
    """A place in the draw for each unit of a family. The lowest are drawn, and those below 0 always.

    They are evenly spaced from 0 to 1, so the lowest places of a corpus hold their share of each family.
    Neighbours often share a source, so the lowest of a family lie evenly along it.
    """

    def chance(text: str) -> float:
        return xxhash.xxh3_64_intdigest(text.encode(errors="surrogateescape"), seed=seed) / 2**64

    ranks = np.argsort(np.argsort(np.arange(units) * _GOLDEN_RATIO % 1))
    turns = (ranks + int(chance(first_file) * units)) % units  # Every unit is as likely to have each turn.
    return np.where(turns < always, -1, (turns + chance(f"the family of {first_file}")) / units)


def _units(
    files: Sequence[str], sizes: Mapping[str, int], counts: Mapping[str, int], is_drawn: Mask
) -> list[Unit]:
    """Only those that are drawn are made, as a corpus may have millions."""
    units, start = [], 0
    for name in files:
        for index in np.flatnonzero(is_drawn[start : start + counts[name]]).tolist():
            part = Part(index, counts[name], is_drawn=True) if counts[name] > 1 else WHOLE
            units.append(Unit(name, part, len(part.span(sizes[name]))))
        start += counts[name]
    return units
