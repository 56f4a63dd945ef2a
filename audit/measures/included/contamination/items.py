"""Reads a benchmark's records as items: a question with its passage, its choices and its answer."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from string import ascii_lowercase
from typing import Any, NamedTuple

from ccaudit_core.errors import InputError
from ccaudit_core.readers.fields import field_values, plain_name
from ccaudit_core.readers.records import Record
from ccaudit_core.readers.texts import as_text

PASSAGE_NAMES = ("passage", "context", "article", "paragraph", "story")
CHOICES_NAMES = ("choices", "options", "endings", "answer_choices", "candidates")
_ONE_CHOICE = re.compile(r"(?:(?:choice|option|op|answer)_?)?[a-j]|(?:choice|option|ending|sol)_?\d")
_LABELLED = re.compile(r"\(?([A-Ja-j])[).:] ?(.+)", re.DOTALL)
_FINAL_NUMBER = re.compile(r"####\s*(.+)$")  # GSM8K's convention.
_HIDDEN = -1  # The Hub's answer for a test set whose answers are withheld.


class Item(NamedTuple):
    question: str
    passage: str = ""
    choices: tuple[str, ...] = ()
    correct: int | None = None
    """The right one of `choices`."""
    answers: tuple[str, ...] = ()
    """For an item without a right choice: the ways to give its answer, the fullest first."""

    @property
    def has_answer(self) -> bool:
        return self.correct is not None or bool(self.answers)


def read_items(records: Sequence[Record], file: str, question: str, answer: str | None) -> list[Item]:
    """One for each record. Without `answer`, an item is the one field alone."""
    questions = [_text(value, file, question) for value in field_values(records, question, file)]
    if answer is None:
        return list(map(Item, questions))
    passage, choices = companion_fields(records, question, answer)
    options = [_options(record, choices, file) for record in records]
    answers = field_values(records, answer, file)
    correct = _correct_choices(answers, options)
    forms = [
        _answer_forms(value, file, answer) if choice is None else ()
        for value, choice in zip(answers, correct, strict=True)
    ]
    passages = [_text(record.get(passage), file, passage) for record in records]
    return list(map(Item, questions, passages, (tuple(each.values()) for each in options), correct, forms))


def companion_fields(records: Sequence[Record], *taken: str) -> tuple[str, list[str]]:
    """The field of the passage or "", and the fields of the choices, by their usual names."""
    names = {plain_name(name): name for record in records for name in record}
    names = {plain: name for plain, name in names.items() if plain not in map(plain_name, taken)}
    passage = next((names[name] for name in PASSAGE_NAMES if name in names), "")
    listed = [names[name] for name in CHOICES_NAMES if name in names][:1]
    columns = [name for plain, name in sorted(names.items()) if _ONE_CHOICE.fullmatch(plain)]
    return passage, listed or (columns if len(columns) > 1 else [])


def _text(value: Any, file: str, field: str) -> str:
    if isinstance(value, dict) and "text" in value:
        value = value["text"]
    text = str(value) if isinstance(value, bool) else as_text(value)
    if text is None and value:
        inner = value[0] if isinstance(value, list) else value
        parts = [f"{field}.{name}" for name in inner] if isinstance(inner, Mapping) else []
        remedy = f"Name one of its parts: {', '.join(parts)}." if parts else "Name another."
        raise InputError(f"{file}: the field {field} is not text. {remedy}")
    return (text or "").encode(errors="replace").decode()


def _options(record: Record, fields: Sequence[str], file: str) -> dict[str, str]:
    """The choices by their labels, from a list, a mapping, ARC's two lists, or a column for each."""
    value: Any = record.get(fields[0]) if len(fields) == 1 else [record.get(name) for name in fields]
    if isinstance(value, str):  # A spreadsheet's cell holds a list as written, or a choice on each line.
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
            value = ast.literal_eval(value) if value.startswith(("[", "{")) else value
        value = value.splitlines() if isinstance(value, str) else value
    if isinstance(value, Mapping):
        labels, value = (value.get("label"), value["text"]) if "text" in value else (value, value.values())
    else:
        value = value if isinstance(value, list | tuple) else []
        labels = [each["label"] for each in value if isinstance(each, Mapping) and "label" in each]
    texts = [_text(each, file, fields[0]) for each in value]
    while texts and not texts[-1]:
        texts.pop()
    written = [found for text in texts if (found := _LABELLED.fullmatch(text))]
    if len(texts) > 1 and "".join(found[1] for found in written).lower() == ascii_lowercase[: len(texts)]:
        texts = [found[2] for found in written]
    return dict(zip((str(label).lower() for label in labels or ascii_lowercase), texts, strict=False))


def _correct_choices(answers: Sequence[Any], options: Sequence[Mapping[str, str]]) -> list[int | None]:
    """A file gives all its answers in one way, so "2" is a text, label or index by what fits most of them.

    Indices count from 0, unless counting from 1 fits more answers.
    """
    typed = [str(answer).strip().lower().removesuffix(".0") for answer in answers]
    as_texts = [[text.strip().lower().removesuffix(".0") for text in each.values()] for each in options]
    from_zero = [list(map(str, range(len(each)))) for each in options]
    from_one = [list(map(str, range(1, len(each) + 1))) for each in options]
    ways = [list(map(list, options)), as_texts, from_zero, from_one]
    if any(isinstance(answer, int) for answer in answers):
        ways = [from_zero, from_one, *ways[:2]]
    readings = [
        [
            next((names.index(form) for form in (answer, answer.strip("().")) if form in names), None)
            for answer, names in zip(typed, way, strict=True)
        ]
        for way in ways
    ]
    return min(readings, key=lambda reading: reading.count(None))


def _answer_forms(value: Any, file: str, field: str) -> tuple[str, ...]:
    if isinstance(value, bool):
        return ("yes", "true") if value else ("no", "false")
    if value == _HIDDEN and plain_name(field) == "label":
        return ()
    if isinstance(value, Mapping) and "text" in value:
        value = value["text"]
    is_alternatives = isinstance(value, list) and not any(isinstance(each, Mapping) for each in value)
    forms = [_text(each, file, field) for each in (value if is_alternatives else [value])]
    forms += [final[1] for form in forms if (final := _FINAL_NUMBER.search(form))]
    return tuple(dict.fromkeys(form for form in forms if form.strip()))
