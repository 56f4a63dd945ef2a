"""One text from what a field holds: a string, a number, a list of strings, or the turns of a chat."""

from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

BETWEEN_PARTS = "\n\n"
# As OpenAI's, ShareGPT's and most other chat formats spell them.
_SPEAKER_KEYS = ("role", "from", "speaker")
_SAID_KEYS = ("content", "value", "text", "utterance")


def as_text(value: Any) -> str | None:
    """None for what is no text, such as a list of numbers. Bytes must be UTF-8.

    Parts are joined by an empty line. Every turn is kept, the system's too, but not who speaks it.
    """
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, int | float | Decimal | date | time):  # What a spreadsheet makes of "42" or "TRUE".
        return str(value)
    if not isinstance(value, list):
        return None
    parts = list(map(_part, value))
    return None if None in parts else BETWEEN_PARTS.join(filter(None, parts))


def _part(item: Any) -> str | None:
    if item is None:
        return ""
    if not isinstance(item, Mapping):
        return as_text(item) if isinstance(item, str | bytes | list) else None
    for key in _SAID_KEYS:
        if item.get(key) is not None:
            return as_text(item[key])
    # A turn may only call a tool, and a part of a turn may be an image.
    return "" if any(key in item for key in (*_SPEAKER_KEYS, *_SAID_KEYS, "type")) else None


def mended(text: str) -> str:
    """Joins surrogates that belong together, and puts U+FFFD for each lone one."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_turn, value))


def _is_turn(item: Any) -> bool:
    return isinstance(item, Mapping) and any(key in item for key in _SPEAKER_KEYS)


def is_prose(value: Any) -> bool:
    """Whether this could be a document. Tags such as "local news" could not."""
    if isinstance(value, list):
        return is_chat(value) or any(isinstance(item, str) and item.count(" ") >= 4 for item in value)
    return isinstance(value, str) and (" " in value.strip() or not value.isascii())
