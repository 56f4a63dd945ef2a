"""JSON Lines, and JSON in other shapes: an array, indented objects, or one object around the records."""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson

from ccaudit_core.readers import limits
from ccaudit_core.readers.records import (
    TOO_LARGE,
    WRONG_ENCODING,
    DamagedFile,
    Fault,
    Numbered,
    Original,
    Part,
    Record,
)
from ccaudit_core.readers.streams import decoded, whole_lines

MALFORMED = Fault("the record is not valid JSON", "Mend or remove it.")
NO_OBJECT = Fault("the record is not a JSON object", "Mend or remove it.")
TOO_DEEP = Fault(f"the JSON nests too deeply (the limit is {limits.MAX_JSON_DEPTH} levels)", "Flatten it.")
_LONG_NUMBER = re.compile(rb"[:,[]\s*-?\d{19}")
_SEPARATORS = re.compile(r"[\s,\ufeff]*")


def holds_lines(head: bytes) -> bool:
    """Whether JSON that starts like this has one record a line. One bad line must not change the answer."""
    lines = [line.strip(b"\r") for line in head.split(b"\n", 50) if line.strip()]
    if len(lines) < 2:
        return False
    first, second = lines[0].strip(), lines[1].strip()
    if first.startswith(b"["):
        return first.endswith(b"]")
    opens_a_value = first.endswith((b"{", b"[", b",")) or lines[1].startswith((b" ", b"\t", b'"'))
    return first.endswith(b"}") or not (first.startswith(b"{") and opens_a_value and second)


def line_records(blocks: Iterable[bytes], part: Part, as_stored: bool = False) -> Iterator[Numbered]:
    """Parses one stripe of the blocks, and only counts the others' lines. Blank lines are no records."""
    first_line, parse = 1, _parse_original if as_stored else parse_object
    for index, block in enumerate(whole_lines(blocks)):
        if index % part.count != part.index:
            first_line += 1 if block is None else block.count(b"\n")
        elif block is None:
            yield first_line, TOO_LARGE
            first_line += 1
        else:
            lines = io.BytesIO(block).readlines()  # Twice as quick as `split`.
            for number, line in enumerate(lines, first_line):
                if not line.isspace():
                    yield number, parse(line)
            first_line += len(lines)


def _parse_original(line: bytes) -> Record | Fault:
    """Only a line that every parser accepts is kept as it is stored. NaN, for one, is not JSON."""
    stored = line.removeprefix(BOM_UTF8).strip()
    try:
        record = orjson.loads(stored)
    except orjson.JSONDecodeError:
        return parse_object(line)
    if not isinstance(record, dict):
        return NO_OBJECT
    if _LONG_NUMBER.search(stored):  # orjson would round it.
        with suppress(ValueError, RecursionError):
            record = json.loads(stored)
    return record if b"\r" in stored else Original(record, stored)  # To some readers, that ends a line.


def parse_object(line: bytes) -> Record | Fault:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        if "depth limit" in str(error):
            return TOO_DEEP
        # Python writes NaN and lone surrogates, which orjson refuses. Joined files have marks inside.
        try:
            value = json.loads(line.decode("utf-8-sig"), strict=False)
        except UnicodeDecodeError:
            return WRONG_ENCODING
        except RecursionError:
            return TOO_DEEP
        except ValueError:
            return MALFORMED
    return value if isinstance(value, dict) else NO_OBJECT


def value_records(
    blocks: Iterable[bytes], name: str, unwrapped: Callable[[Record], list[Record]]
) -> Iterator[Numbered]:
    """The records of JSON that is not cut into lines, numbered from 1. An array is streamed.

    `unwrapped` gives the records of a file that is one object.
    """
    values = _values(decoded(blocks, None, name), name)
    opening = list(islice(values, 1))
    try:
        opening += islice(values, 1)
    except DamagedFile:
        yield from ((1, value) for value, _ in opening if isinstance(value, dict))
        raise
    if len(opening) == 1 and not opening[0][1] and isinstance(opening[0][0], dict):
        yield from enumerate(unwrapped(opening[0][0]), 1)
        return
    for number, (value, in_array) in enumerate(chain(opening, values), 1):
        if isinstance(value, str) and in_array:
            yield number, {"text": value}
        else:
            yield number, value if isinstance(value, dict) else NO_OBJECT


def _values(texts: Iterator[str], name: str) -> Iterator[tuple[Any, bool]]:
    """Each top-level value or element of a top-level array, and which of the two it is."""
    decoder = json.JSONDecoder(strict=False)
    held, at, lines_before, in_array = "", 0, 0, False

    def read_more() -> bool:
        """Doubles what is held, so that a long record is parsed only a few times."""
        nonlocal held, at, lines_before
        lines_before += held.count("\n", 0, at)
        pieces, size = [held[at:]], 0
        while size <= len(pieces[0]) and (text := next(texts, "")):
            pieces.append(text)
            size += len(text)
        held, at = "".join(pieces), 0
        return size > 0

    def damaged(fault: Fault, position: int) -> DamagedFile:
        line = lines_before + held.count("\n", 0, position) + 1
        return DamagedFile(f"{name}, line {line}", fault)

    while True:
        at = _SEPARATORS.match(held, at).end()  # type: ignore[union-attr]
        if at == len(held):
            if read_more():
                continue
            if in_array:
                raise damaged(Fault("the JSON array is cut off", "Download or copy the file again."), at)
            return
        if held[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, at = decoder.raw_decode(held, at)
        except RecursionError:
            raise damaged(TOO_DEEP, at) from None
        except ValueError as error:
            offset = getattr(error, "pos", at) - at
            # A record that merely runs past what is held fails near the end, or inside its last string.
            unfinished = len(held) - at - offset < 16 or str(error).startswith("Unterminated")
            if len(held) - at > limits.MAX_RECORD_BYTES:
                raise damaged(TOO_LARGE, at) from None
            if not (unfinished and read_more()):
                raise damaged(MALFORMED, at + offset) from None
        else:
            yield value, in_array
