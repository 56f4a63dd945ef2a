"""Rules out the texts that hold none of a few strings, in one pass over their bytes (the bitap algorithm)."""

from collections.abc import Iterable

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, Mask, compiled
from ccaudit_core.text.utf8 import Utf8

_BYTES_AT_ONCE = 64


def may_hold(utf8: Utf8, literals: Iterable[str]) -> Mask:
    """True for every text that holds one, in any ASCII letter case. Only its last 64 bytes are compared."""
    endings = sorted({each.encode().lower()[-_BYTES_AT_ONCE:] for each in literals})
    found = np.zeros(len(utf8.offsets) - 1, np.bool_)
    while endings:
        places, starts, ends, bit = np.zeros(256, np.uint64), 0, 0, 1
        while endings and bit << len(endings[-1]) <= 1 << _BYTES_AT_ONCE:
            ending = endings.pop()
            starts |= bit
            for cases in zip(ending, ending.upper(), strict=True):
                places[list(cases)] |= np.uint64(bit)
                bit <<= 1
            ends |= bit >> 1
        _scan(utf8.data, utf8.offsets, places, np.uint64(starts), np.uint64(ends), found)
    return found


@compiled
def _scan(
    data: Bytes, offsets: Ints, places: Hashes, starts: np.uint64, ends: np.uint64, found: Mask
) -> None:
    """A bit of `matched` says that the text so far ends as one string does up to that place."""
    for text in range(len(found)):
        matched = ever = np.uint64(0)
        for byte in data[offsets[text] : offsets[text + 1]]:
            matched = (matched << np.uint64(1) | starts) & places[byte]
            ever |= matched
        found[text] |= ever & ends != 0
