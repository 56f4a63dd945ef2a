"""JSON Lines."""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from ccaudit_core.readers import limits
from ccaudit_core.readers.records import TOO_LARGE, WRONG_ENCODING, Fault, Numbered, Original, Part, Record
from ccaudit_core.readers.streams import whole_lines

MALFORMED = Fault("the record is not valid JSON", "Mend or remove it.")
NO_OBJECT = Fault("the record is not a JSON object", "Mend or remove it.")
TOO_DEEP = Fault(f"the JSON nests too deeply (the limit is {limits.MAX_JSON_DEPTH} levels)", "Flatten it.")
_LONG_NUMBER = re.compile(rb"[:,[]\s*-?\d{19}")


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
