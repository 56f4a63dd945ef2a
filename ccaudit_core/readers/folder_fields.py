"""Fields that Spark, Arrow and Dask keep in the names of folders, as `lang=en/`, and not in the files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from ccaudit_core.readers.listed_files import ListedFile
from ccaudit_core.readers.records import Fault, Numbered, add_field
from ccaudit_core.readers.side_files import FOLDER_FIELD

_NULL = "__HIVE_DEFAULT_PARTITION__"
# With a leading zero it is a code, which would lose that digit.
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def with_folder_fields(files: Sequence[ListedFile]) -> list[ListedFile]:
    """A field whose every value is a whole number holds numbers, as in Arrow. Any other holds text."""
    named = [_named_in(file.name) for file in files]
    values = ((name, value) for fields in named for name, value in fields.items() if value is not None)
    texts = {name for name, value in values if not _WHOLE_NUMBER.fullmatch(value)}

    def with_fields(file: ListedFile, fields: dict[str, str | None]) -> ListedFile:
        numbers = {name: int(value) for name, value in fields.items() if value and name not in texts}
        return replace(file, folder_fields=fields | numbers) if fields else file

    return list(map(with_fields, files, named))


def _named_in(path: str) -> dict[str, str | None]:
    found = filter(None, map(FOLDER_FIELD.fullmatch, path.split("/")[:-1]))
    return {unquote(each[1]): None if each[2] == _NULL else unquote(each[2]) for each in found}


def in_their_folders(records: Iterable[Numbered], file: ListedFile) -> Iterator[Numbered]:
    """Each record with the fields of the file's folders, where it has none of that name itself."""
    for number, record in records:
        for name, value in file.folder_fields.items():
            if not isinstance(record, Fault) and name not in record:
                add_field(record, name, value)
        yield number, record
