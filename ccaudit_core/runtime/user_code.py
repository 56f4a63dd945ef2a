"""Runs a Python file of the user's own, here and on workers that cannot see the file."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType

from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.storage import PathLike, key_of, locate


@dataclass(frozen=True)
class UserCode:
    """It holds the source, so a pickled copy is all that a worker needs."""

    path: str
    source: bytes = field(repr=False)

    @classmethod
    def read(cls, path: PathLike) -> "UserCode":
        file = locate(path)
        if file.protocol not in ("", "file") or not file.is_file():
            raise InputError(f"{path}: no such file. Give a Python file on this machine.")
        return cls(str(file), file.read_bytes())

    @property
    def key(self) -> str:
        return key_of(self.source)

    def module(self) -> ModuleType:
        """Runs once in each process, under a made-up name that cannot hide another module."""
        name = f"ccaudit_user_code_{key_of(self.path, self.source)}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = self.path
            try:
                with self.explained():
                    exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    @contextmanager
    def explained(self, passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """A fault in this code becomes one line that names the place. Errors in `passing` are no fault."""
        try:
            yield
        except Exception as error:
            if isinstance(error, (CcauditError, *passing)):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.path]
            if isinstance(error, SyntaxError) and not lines:
                raise InputError(f"{self.path}, line {error.lineno or 1}: {error.msg}. Mend it.") from error
            if not lines:
                raise
            what = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
            raise InputError(f"{self.path}, line {lines[-1]}: {what}. Mend it.") from error
