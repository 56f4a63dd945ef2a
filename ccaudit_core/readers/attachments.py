"""Fields in files of their own beside `documents/`: Dolma's attributes and RedPajama's quality signals."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ccaudit_core.errors import InputError
from ccaudit_core.readers.formats import RecordFile, find_format, stem_of
from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import DamagedFile, Fault, Joined, Numbered, Record
from ccaudit_core.readers.spans import SCORE_HOLDERS

DOCUMENTS = "documents/"
_FOLDERS = re.compile(rf"(?:^|(?<=/))(?:{DOCUMENTS}|{'/|'.join(SCORE_HOLDERS)}/)")
_REMEDY = "Make it again from these documents, or give the documents/ folder alone."


def with_attachments(files: Sequence[ListedFile]) -> tuple[list[ListedFile], list[ListedFile]]:
    """The files to read, each with its attachments, and those that only stand beside such a layout."""
    roots = _roots(files)
    inside = [(file, root) for file in files for root in roots if file.name.startswith(root)]
    by_documents = defaultdict(list)
    for file, root in inside:
        folder, _, path = file.name.removeprefix(root).partition("/")
        if folder == "attributes":  # attributes/TAGGER/PATH
            by_documents[root + DOCUMENTS + stem_of(path.split("/", 1)[-1])].append(file)
        elif folder == "quality_signals":  # quality_signals/PATH.signals.json.gz
            by_documents[root + DOCUMENTS + stem_of(path).removesuffix(".signals")].append(file)
    read = [
        replace(file, attached=tuple(by_documents[stem_of(file.name)])) if roots else file
        for file in files
        if not file.name.startswith(roots) or file.name.startswith(tuple(root + DOCUMENTS for root in roots))
    ]
    used = {each.name for file in read for each in (file, *file.attached)}
    return read, [file for file in files if file.name not in used]


def _roots(files: Sequence[ListedFile]) -> tuple[str, ...]:
    """The folders, at any depth, that hold `documents/` beside a folder of scores."""
    held = defaultdict(set)
    for file in files:
        for found in _FOLDERS.finditer(file.name):
            held[file.name[: found.start()]].add(found[0])
    return tuple(root for root, folders in held.items() if DOCUMENTS in folders and len(folders) > 1)


def joined_with(records: Iterable[Numbered], file: RecordFile) -> Iterator[Numbered]:
    """Each record with the scores that stand in the same row of each attachment."""
    attachments = [(each.name, _rows(each)) for each in file.stored.attached]
    for number, record in records:
        if not isinstance(record, Fault):
            record = Joined(record)
            for name, rows in attachments:
                row = next((row for at, row in rows if at >= number), None)
                if row is None:
                    raise InputError(f"{name}: it ends before {file.place(number)}. {_REMEDY}")
                _add(record, row, number, f"{name}, row {number}", file.place(number))
        yield number, record


def _rows(stored: ListedFile) -> Iterator[Numbered]:
    """Damage here is not the documents', so it is never skipped as theirs."""
    try:
        if kind := find_format(stored, None):
            yield from RecordFile(stored, kind).records()
    except DamagedFile as damage:
        raise InputError(str(damage)) from None


def _add(record: Joined, row: Record | Fault, number: int, place: str, own_place: str) -> None:
    if isinstance(row, Fault):
        raise InputError(row.at(place))
    # RedPajama's documents have no id. Their signals' id ends in the row, counted from 0.
    stated = str(row.get("id"))
    if stated != str(record["id"]) if "id" in record else not stated.endswith(f"/{number - 1}"):
        raise InputError(f"{place}: its id is not that of {own_place}. {_REMEDY}")
    for holder in SCORE_HOLDERS:
        if isinstance(scores := row.get(holder), dict):
            known = record[holder] if isinstance(record.get(holder), dict) else {}
            if clashes := [name for name in scores.keys() & known.keys() if scores[name] != known[name]]:
                raise InputError(
                    f"{place}: another file gives {min(clashes)} another value. Keep one of them."
                )
            record[holder] = known | scores
