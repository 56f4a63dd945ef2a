"""Keeps a datasheet's figures, so that a run with only an answer changed need not draw them again."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.engine.long_tables import any_is_long
from ccaudit_audit.engine.store import Store
from ccaudit_audit.render import gallery, style
from ccaudit_audit.render.data_files import json_bytes

_MEMO = "pictures"
_LIBRARIES = ("matplotlib", "seaborn", "typst")


def pictures(results: Results, store: Store | None = None) -> dict[str, gallery.Picture]:
    """Every figure that the results have enough data for, by name."""
    # A plug-in's figure may depend on anything, and a long table takes longer to compare than to draw.
    has_plugin_figure = any(section.figure for section in results.sections.values())
    if store is None or has_plugin_figure or any_is_long(results.tables.values()):
        return _drawn(results)
    key, (stored_key, stored) = _key(results), store.recall(_MEMO) or (None, {})
    if (key, _letters(stored)) != stored_key:
        stored = _drawn(results)
        store.remember(_MEMO, ((key, _letters(stored)), stored))
    return dict(stored)


def _letters(pictures: dict[str, gallery.Picture]) -> str:
    """Those outside ASCII as they would be drawn now, which changes when a font is installed."""
    texts = (each.data.select_dtypes(exclude="number").to_csv() for each in pictures.values())
    return style.drawable("".join(sorted(letter for letter in set("".join(texts)) if not letter.isascii())))


def _drawn(results: Results) -> dict[str, gallery.Picture]:
    drawn = {}
    with ThreadPoolExecutor(1) as beside:  # Typst makes each PNG while matplotlib draws the next figure.
        for name in gallery.figure_names(results):
            if picture := gallery.picture(results, name):
                drawn[name] = picture
                beside.submit(attrgetter("png"), picture)
    return drawn


def _key(results: Results) -> str:
    # Naming another file of answers changes no figure.
    options = {name: value for name, value in results.run["options"].items() if name != "--answers"}
    run = {**results.run, "options": options}
    digest = hashlib.sha256(json_bytes([run, results.facts, *map(version, _LIBRARIES)]))
    for name, table in results.tables.items():
        digest.update(repr((name, list(table.columns))).encode())
        digest.update(pd.util.hash_pandas_object(_hashable(table), index=False, categorize=False).to_numpy())
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _hashable(table: pd.DataFrame) -> pd.DataFrame:
    """Cells of mixed type, such as lists, as their text."""
    mixed = {name: column.map(repr) for name, column in table.items() if column.dtype == object}
    return table.assign(**mixed) if len(table.columns) else pd.DataFrame({"none": []})
