"""Importing this loads the libraries and compiled loops, so that forked drivers start at once."""

import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", CCAUDIT_OFFLINE="1")


def _load() -> None:
    from tests.support import made_up_pages as made_up

    for package in ("ccaudit.api", "ccaudit.commands", "ccaudit_audit.render.figures"):
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
            importlib.import_module(f"{package}.{module.name}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CCAUDIT_CACHE"] = name
        pages = made_up.write_pages(folder / "pages", made_up.pages(20))
        made_up.build(pages, folder / "corpus", rules="released")
        importlib.import_module("ccaudit").compare(pages, folder / "corpus", None, workers=1)


_load()
