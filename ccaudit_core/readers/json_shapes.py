"""JSON that is not cut into lines: an array, indented objects, or one object around the records."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ccaudit_core.readers import limits
from ccaudit_core.readers.expected import Expected
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.readers.json_records import MALFORMED, NO_OBJECT, TOO_DEEP
from ccaudit_core.readers.records import TOO_LARGE, DamagedFile, Fault, Numbered, Record
from ccaudit_core.readers.streams import decoded
from ccaudit_core.readers.texts import is_chat, is_prose

OTHER_LIST = "list of objects beside that of the records, skipped"
# Under such a name, a list holds the file's records, whatever describes them beside it.
WRAPPER_NAMES = (
    *("data", "rows", "records", "items", "results", "examples", "instances", "questions"),
    *("documents", "docs", "pages", "articles", "posts"),
)
_SEPARATORS = re.compile(r"[\s,\ufeff]*")


def value_records(blocks: Iterable[bytes], expected: Expected, name: str) -> Iterator[Numbered]:
    """Numbered from 1. An array is streamed."""
    values = _values(decoded(blocks, None, name), name)
    opening = list(islice(values, 1))
    try:
        opening += islice(values, 1)
    except DamagedFile:
        yield from ((1, value) for value, _ in opening if isinstance(value, dict))
        raise
    if len(opening) == 1 and not opening[0][1] and isinstance(opening[0][0], dict):
        yield from enumerate(_unwrapped(opening[0][0], expected, name), 1)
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


def _unwrapped(whole: Record, expected: Expected, name: str) -> list[Record]:
    """The records in `{"data": [...]}`, in columns, or under their ids; else the object itself."""
    values = list(whole.values())
    texts = [key for key, value in whole.items() if isinstance(value, str) or is_chat(value)]
    if expected.texts_among(texts):
        return [whole]
    if key := _key_of_records(whole, expected, name):
        expected.say(f"the records are those under {key!r}")
        for _ in range(sum(map(_holds_records, values)) - 1):
            expected.pass_over(OTHER_LIST)
        return list(whole[key])
    if values and all(isinstance(each, list) and len(each) == len(values[0]) for each in values):
        expected.say("each list is read as a column, with a record for each of its items")
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
        if all(map(str.isdecimal, values[0])):  # What pandas writes by default.
            return [{column: cells[row] for column, cells in whole.items()} for row in values[0]]
        return [record if "id" in record else {"id": key, **record} for key, record in whole.items()]
    return [whole]


def _key_of_records(whole: Record, expected: Expected, name: str) -> str | None:
    lists = [key for key, value in whole.items() if _holds_records(value)]
    fitting = [key for key in lists if expected.texts_among(whole[key][0])]
    usual = [key for key in fitting or lists if plain_name(key) in WRAPPER_NAMES]
    if not (choices := usual or fitting or lists):
        return None
    prose = [key for key, value in whole.items() if is_prose(value)]
    if prose and not (usual or fitting):
        return None
    if len(choices) > 1:
        what = f"the JSON holds several lists of records ({', '.join(choices[:5])})"
        raise DamagedFile(name, Fault(what, "Save the wanted ones as an array, or as JSON Lines."))
    if prose and not usual and expected.is_guess:
        what = f"cannot tell whether the JSON is one document, or holds many under {choices[0]!r}"
        remedy = f"Name the text's own field with --text-field, as {prose[0]} for one document."
        raise DamagedFile(name, Fault(what, remedy))
    return choices[0]


def _holds_records(value: object) -> bool:
    is_list = isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
    return is_list and not is_chat(value)
