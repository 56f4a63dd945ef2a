"""Keeps the demo from replacing a real corpus or a real datasheet."""

import json

from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.ledger import is_ledger
from ccaudit_core.ledger.files import MANIFEST

ANOTHER_FOLDER = "Name another folder: ccaudit demo FOLDER."
NOTE_MARK = "made up by ccaudit demo"
"""Part of the note in the demo's study file, which every manifest and datasheet repeats."""


def refuse_others_work(corpus: UPath, datasheet: UPath | None) -> None:
    """A run that was cut short has no note yet. The pipeline refuses one that had other settings."""
    for folder, record, keys in ((corpus, MANIFEST, ()), (datasheet, "results.json", ("run", "manifest"))):
        if folder is None or not folder.exists():
            continue
        if (folder / record).is_file():
            ours = NOTE_MARK in _note_in(folder / record, (*keys, "collection", "note"))
        else:
            ours = folder.is_dir() and (is_ledger(folder) or not any(folder.glob("[!.]*")))
        if not ours:
            raise InputError(f"{folder}: the demo did not write this. {ANOTHER_FOLDER}")


def _note_in(file: UPath, keys: tuple[str, ...]) -> str:
    try:
        value = json.loads(file.read_bytes())
        for key in keys:
            value = value[key]
    except (ValueError, LookupError, TypeError):
        return ""
    return str(value)
