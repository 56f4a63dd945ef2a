"""A key that the copies of a page share, whatever menu or footer each has: a hash of its longest sentence."""

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled
from ccaudit_core.text.documents import Documents, per_text

_IS_READ = np.array([byte >= 0x80 or chr(byte).isalnum() for byte in range(256)])
_ENDS_SENTENCE = np.array([chr(byte) in ".!?\n" for byte in range(256)])
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


@per_text
def copy_keys(documents: Documents) -> list[int]:
    """Spaces, ASCII punctuation and the case of ASCII letters do not count."""
    return list(_hash_longest(documents.utf8.data, documents.utf8.offsets).tolist())


@compiled
def _hash_longest(data: Bytes, offsets: Ints) -> Hashes:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for text in range(len(hashes)):
        start, stop, size = offsets[text], offsets[text + 1], 0
        longest, first, last = 0, start, start
        for at in range(start, stop):
            size += _IS_READ[data[at]]
            is_wide_stop = data[at] == 0x82 and data[at - 1] == 0x80 and data[at - 2] == 0xE3  # "。"
            if _ENDS_SENTENCE[data[at]] or is_wide_stop or at + 1 == stop:
                if size > longest:
                    longest, first, last = size, start, at + 1
                start, size = at + 1, 0
        hashed = _FNV_START
        for byte in data[first:last]:
            if _IS_READ[byte]:
                hashed = (hashed ^ np.uint64(byte if byte >= 0x80 else byte | 0x20)) * _FNV_PRIME
        hashes[text] = hashed ^ hashed >> np.uint64(32)
    return hashes
