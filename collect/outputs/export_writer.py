"""Writes the files that keep their names from run to run. A user may have saved changes to one."""

from collections.abc import Callable

import pandas as pd
from upath import UPath

from ccaudit_core.files.spreadsheets import inert
from ccaudit_core.files.storage import sha256_of, write_bytes
from ccaudit_core.ledger.files import StoredFile, finished, sign


class ExportWriter:
    def __init__(self, folder: UPath) -> None:
        self._folder = folder
        self.set_aside: list[str] = []

    def csv(self, path: str, table: pd.DataFrame) -> StoredFile:
        texts = [name for name in table if pd.api.types.infer_dtype(table[name]) == "string"]
        safe = table.assign(**{name: inert(table[name]) for name in texts})
        return self.content(path, safe.to_csv(index=False, lineterminator="\n").encode(), len(table))

    def content(self, path: str, content: bytes, rows: int) -> StoredFile:
        def write(path: str) -> StoredFile:
            write_bytes(self._folder / path, content)
            return sign(self._folder, path, rows)

        return self.replace(path, write)

    def replace(self, path: str, write: Callable[[str], StoredFile]) -> StoredFile:
        file = self._folder / path
        if not file.exists() or finished(self._folder, path):
            return write(path)
        checksum = sha256_of(file)
        aside = file.with_name(f"{file.stem}.changed-{checksum[:8]}{file.suffix}")
        file.fs.mv(file.path, aside.path)
        stored = write(path)
        if stored.sha256 == checksum:  # Ours after all: a run was killed before it could sign the file.
            aside.unlink()
        else:
            self.set_aside.append(f"{path} had been changed, so it is kept as {aside.name}.")
        return stored
