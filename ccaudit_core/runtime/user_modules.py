"""Python imports a module once, so a notebook's second run would not see an edit to one of the user's own."""

import re
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

import psutil

from ccaudit_core.runtime.workers import use_new_workers

_NEVER_RUN_AGAIN = {"__main__", "ccaudit", "ccaudit_core", "ccaudit_audit", "ccaudit_collect"}
_INSTALLED = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def run_edited_again(code: bytes) -> set[str]:
    """Runs each loaded module again that this source or pickle leads to, if edited. Returns their names.

    Code leads to each module whose name it holds anywhere, so late and dynamic imports count too.
    """
    use_new_workers()  # They may have imported what this process never did.
    started, renewed, renewed_words = psutil.Process().create_time(), set[str](), set[str]()
    for name, file in _reached_from(code).items():
        source, status = file.read_bytes(), file.stat()
        if max(status.st_mtime, status.st_ctime) > started or renewed_words & _words(source):
            # In place, as `importlib.reload` does, so that all who hold the module see the change.
            exec(compile(source, file, "exec", dont_inherit=True), vars(sys.modules[name]))
            renewed.add(name)
            renewed_words.add(name.rpartition(".")[2])
    return renewed


def _reached_from(code: bytes) -> dict[str, Path]:
    """In the order in which their imports ended, so that each follows those that it imports."""
    own = {name: file for name, module in sys.modules.copy().items() if (file := _own_file(name, module))}
    words, reached = _words(code), set[str]()
    while new := {name for name in own.keys() - reached if name.rpartition(".")[2] in words}:
        reached |= new
        words = words.union(*(_words(own[name].read_bytes()) for name in new))
    return {name: file for name, file in own.items() if name in reached}


def _own_file(name: str, module: object) -> Path | None:
    """None for all that is installed, other than in editable form."""
    path = vars(module).get("__file__") if type(module) is ModuleType else None  # Others may load lazily.
    if not isinstance(path, str) or not path.endswith(".py") or name.partition(".")[0] in _NEVER_RUN_AGAIN:
        return None
    is_installed = any(folder in path for folder in _INSTALLED) or path.startswith(_STANDARD_LIBRARY)
    return Path(path) if not is_installed and Path(path).is_file() else None


def _words(code: bytes) -> set[str]:
    return set(re.findall(r"\w+", code.decode(errors="replace")))
