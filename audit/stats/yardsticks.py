"""Sets a share of a corpus's documents beside C4's, which `data/yardsticks/derive.py` measures."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ccaudit_audit.stats.intervals import wilson

MATERIAL_RATIO = 1.5
"""Our judgement. Without it, a large corpus would be unusual by the smallest gap."""


class Yardstick(NamedTuple):
    """A finding has it among its numbers, and `say.beside_c4` words it."""

    documents: int
    among: int
    share: float
    low: float
    high: float
    verdict: str = ""
    """The corpus's share is `higher` than C4's, `lower`, `similar`, or `unclear` for want of documents."""

    @property
    def is_higher(self) -> bool:
        return self.verdict == "higher"


@cache
def in_c4(rate: str) -> Yardstick:
    measured = json.loads(files("ccaudit_data.yardsticks").joinpath("c4_en.json").read_text("utf-8"))
    return Yardstick(**measured[rate])


def beside_c4(rate: str, documents: int, among: int) -> Yardstick:
    """Only a corpus whose interval is clear of C4's, and whose share is materially other, is unusual."""
    c4, share = in_c4(rate), documents / among
    low, high = wilson(share, among)
    if share > MATERIAL_RATIO * c4.share:
        return c4._replace(verdict="higher" if low > c4.high else "unclear")
    if share < c4.share / MATERIAL_RATIO:
        return c4._replace(verdict="lower" if high < c4.low else "unclear")
    return c4._replace(verdict="similar")
