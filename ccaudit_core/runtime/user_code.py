"""Runs a Python file of the user's own, here and on workers that cannot see the file."""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType

from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files.storage import PathLike, key_of, locate
from ccaudit_core.runtime.user_modules import run_edited_again


@dataclass(frozen=True)
class UserCode:
    """It holds the source, so a pickled copy is all that a worker needs."""

    path: str
    source: bytes = field(repr=False)
    read_at: int = field(default_factory=time.time_ns)

    @classmethod
    def read(cls, path: PathLike) -> "UserCode":
        file = locate(path)
        if file.protocol not in ("", "file") or not file.is_file():
            raise InputError(f"{path}: no such file. Give a Python file on this machine.")
        return cls(str(file), file.read_bytes())

    def module(self) -> ModuleType:
        """Runs in each process once for each `read`, under a made-up name that cannot hide another module."""
        name = f"ccaudit_user_code_{key_of(self.path, self.source)}"
        if getattr(sys.modules.get(name), "__read_at__", 0) < self.read_at:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=self.path, __read_at__=self.read_at)
            try:
                with self.explained():
                    run_edited_again(self.source)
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
                place = f"{error.filename or self.path}, line {error.lineno or 1}"
                raise InputError(f"{place}: {error.msg}. Mend it.") from error
            if not lines:
                raise
            what = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
            raise InputError(f"{self.path}, line {lines[-1]}: {what}. Mend it.") from error
