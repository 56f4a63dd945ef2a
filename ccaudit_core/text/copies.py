"""A key that the copies of a page share, whatever menu or footer each has.

It is a hash of the longest sentence inside the page's longest run of prose. The run's first and last
sentences are passed over, since a menu or footer may adjoin it.
"""

import numpy as np

from ccaudit_core.text.arrays import Bytes, Hashes, Ints, compiled, inlined
from ccaudit_core.text.documents import Documents, per_text

_IS_READ = np.array([byte >= 0x80 or chr(byte).isalnum() for byte in range(256)])
_MAY_END_SENTENCE = np.array([byte in b".!?\n\x82" for byte in range(256)])  # 0x82 is the last byte of "。".
_FEWEST_BYTES = 4  # Less is a closing quotation mark, or an item's number.
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


@per_text
def copy_keys(documents: Documents) -> list[int]:
    """Spaces, ASCII punctuation and the case of ASCII letters do not count."""
    _hash_each(documents.utf8.data, documents.utf8.offsets, hashes := np.empty(len(documents), np.uint64))
    return list(hashes.tolist())


@compiled
def _hash_each(data: Bytes, offsets: Ints, hashes: Hashes) -> None:
    for text in range(len(hashes)):
        start, stop = _telling_sentence(data, offsets[text], offsets[text + 1])
        hashed = _FNV_START
        for byte in data[start:stop]:
            if _IS_READ[byte]:
                hashed = (hashed ^ np.uint64(byte if byte >= 0x80 else byte | 0x20)) * _FNV_PRIME
        hashes[text] = hashed ^ hashed >> np.uint64(32)


@inlined
def _telling_sentence(data: Bytes, start: int, stop: int) -> tuple[int, int]:
    """A run's sentences each have their closing mark, and one without it is a run by itself.

    In a run of three sentences or fewer, the first and last count too.
    """
    longest, span, run_size, count = 0, (start, stop), 0, 0
    inner = outer = last = (0, start, stop)
    while start < stop:
        end, size, is_closed = _sentence(data, start, stop)
        if size >= _FEWEST_BYTES:
            if not (is_closed and run_size):
                run_size = count = 0
                inner = outer = (0, start, stop)
            if count > 1 and last[0] > inner[0]:
                inner = last
            last, count = (size, start, end), count + 1
            if size > outer[0]:
                outer = last
            if run_size + size > longest:
                longest, span = run_size + size, inner[1:] if count > 3 else outer[1:]
            run_size = (run_size + size) * is_closed
        start = end
    return span


@inlined
def _sentence(data: Bytes, start: int, stop: int) -> tuple[int, int, bool]:
    """Where it ends, how many of its bytes are read, and whether it has a closing mark."""
    size, text = 0, data[start:stop]
    for at in range(len(text)):
        size += _IS_READ[text[at]]
        if _MAY_END_SENTENCE[text[at]] and (
            text[at] != 0x82 or (data[start + at - 1] == 0x80 and data[start + at - 2] == 0xE3)
        ):
            return start + at + 1, size, text[at] != 0x0A
    return stop, size, False
