"""Takes charge of a corpus folder for one run, and ends the run by writing its manifest.

New files wait apart until all are whole, so a run that stops leaves an earlier corpus as it was.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from upath import UPath

from ccaudit_core.errors import InputError, first_few
from ccaudit_core.files.scratch import remove_abandoned_drafts, remove_all_drafts
from ccaudit_core.files.storage import PathLike, exclusive, locate, move_file, sha256_of, write_bytes
from ccaudit_core.ledger.card import write_card
from ccaudit_core.ledger.files import (
    MANIFEST,
    NEXT,
    SCRATCH,
    SHARDS,
    SUMMARIES,
    TABLES,
    WORK,
    StoredFile,
    count_members,
    finished,
    inside,
    move,
    receipt_of,
    receipts,
)
from ccaudit_core.ledger.reading import STARTED, DamagedManifest, Ledger, is_ledger, require_known_format
from ccaudit_core.ledger.schema import FORMAT_NAME, FORMAT_VERSION
from ccaudit_core.runtime.libraries import library_versions
from ccaudit_core.runtime.progress import log

DIFFERENCES_SHOWN = 6
_KEYED = (f"{SHARDS}/", f"{TABLES}/", f"{SCRATCH}/", NEXT)  # What the manifest does not list goes from these.
_LEFT_BY_WINDOWS = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Recipe:
    """What must stay the same for a run to go on in a folder. All of it is plain JSON."""

    command: str
    settings: Mapping[str, Any]
    inputs: Sequence[Mapping[str, Any]] = ()
    """Each with its `name`, `size` and `sha256`. They may change until the first run has finished."""


@dataclass(frozen=True)
class Contents:
    shards: Sequence[StoredFile]
    variants: Sequence[str]
    reasons: Sequence[str]
    funnel: Sequence[Mapping[str, Any]]
    """Rows of `track`, `year`, `stage`, `unit` and `count`."""
    tables: Mapping[str, Sequence[StoredFile]] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)
    """More keys for the manifest."""
    exports: Sequence[StoredFile] = ()
    """Files that keep their names from run to run, and that a user may edit. They wait under `NEXT`."""
    unlisted: Sequence[StoredFile] = ()
    """Exports that differ between equal runs, and so stay out of the manifest."""


@dataclass(frozen=True)
class LedgerWriter:
    folder: UPath
    recipe: Recipe
    previous: Ledger | None
    """The corpus that the last finished run left here."""
    changes: Sequence[str] = ()
    """How the recipe differs from the last run's."""

    def finish(self, contents: Contents) -> Ledger:
        members = (count_members(self.folder, shard, contents.variants) for shard in contents.shards)
        counts = sum(members, Counter[str]())
        shards = [self._in_place(shard) for shard in contents.shards]
        tables = {name: [self._in_place(file) for file in files] for name, files in contents.tables.items()}
        exports = [self._export(file) for file in contents.exports]
        for file in contents.unlisted:
            self._export(file)
        manifest = {
            "format": FORMAT_NAME,
            "format_version": FORMAT_VERSION,
            **asdict(self.recipe),
            "libraries": library_versions(),
            "documents": counts["documents"],
            "variants": {variant: counts[variant] for variant in contents.variants},
            "reasons": list(contents.reasons),
            "funnel": list(contents.funnel),
            **contents.extra,
            **({"exports": exports} if exports else {}),
            "shards": shards,
            "tables": tables,
        }
        self._remove_stale_exports({entry["path"] for entry in exports})
        write_bytes(self.folder / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())
        ledger = Ledger.open(self.folder)
        write_card(ledger)
        self._remove_leftovers({file.stored.path for file in ledger.files})
        return ledger

    def _in_place(self, stored: StoredFile) -> dict[str, Any]:
        """Returns the file's entry in the manifest."""
        waits = stored.path.startswith(NEXT)
        return (move(self.folder, stored, stored.path.removeprefix(NEXT)) if waits else stored).entry()

    def _export(self, stored: StoredFile) -> dict[str, Any]:
        """A file of that name that the user has changed is kept beside it."""
        path = stored.path.removeprefix(NEXT)
        file = inside(self.folder, path)
        if file.exists() and not finished(self.folder, path):
            checksum = sha256_of(file)
            listed = self.previous.exports if self.previous else ()
            if checksum not in (stored.sha256, *(each.stored.sha256 for each in listed)):
                aside = file.with_name(f"{file.stem}.changed-{checksum[:8]}{file.suffix}")
                move_file(file, aside)
                log.warning("%s had been changed, so it is kept as %s.", path, aside.name)
        return self._in_place(stored)

    def _remove_leftovers(self, listed: set[str]) -> None:
        """Only files that a receipt or the last manifest shows to be ours."""
        earlier = {file.stored.path for file in self.previous.files} if self.previous else set()
        signed = {stored.path for stored in receipts(self.folder)}
        for path in (earlier | signed) - listed:
            if path.startswith(_KEYED):
                inside(self.folder, path).unlink(missing_ok=True)
                receipt_of(self.folder, path).unlink(missing_ok=True)
        _remove_drafts(self.folder)
        if (scratch := inside(self.folder, SCRATCH)).exists():
            scratch.fs.rm(scratch.path, recursive=True)

    def _remove_stale_exports(self, listed: set[str]) -> None:
        """A replaced corpus's tables would pass for this one's. One that the user has changed stays."""
        for file in self.previous.exports if self.previous else ():
            path = file.stored.path
            if path not in listed and not path.startswith(_KEYED) and finished(self.folder, path):
                inside(self.folder, path).unlink()


def _remove_drafts(folder: UPath) -> None:
    """What killed runs and workers were writing. The user may keep a datasheet or an export here too."""
    remove_abandoned_drafts(folder)
    for part in (SHARDS, TABLES, SUMMARIES, WORK):
        remove_all_drafts(inside(folder, part))


@contextmanager
def writing(path: PathLike, recipe: Recipe, overwrite: bool = False) -> Iterator[LedgerWriter]:
    """Holds the folder's lock. Refuses another's folder, and another recipe unless told to overwrite."""
    folder = locate(path)
    require_free_or_ours(folder)
    with exclusive(folder):
        previous = previous_corpus(folder)
        if changes := changes_from(folder, previous, recipe):
            if not overwrite:
                raise InputError(
                    f"{path} was made another way: {in_brief(changes)}. "
                    "Nothing was changed. Choose another --corpus, or add --overwrite to replace it."
                )
            log.info("The corpus will be replaced once the new one is whole: %s.", in_brief(changes))
        _remove_drafts(folder)
        started = {"format_version": FORMAT_VERSION, "command": recipe.command, "settings": recipe.settings}
        write_bytes(inside(folder, STARTED), json.dumps(started).encode())
        yield LedgerWriter(folder, recipe, previous, changes)


def previous_corpus(folder: UPath) -> Ledger | None:
    if (folder / MANIFEST).is_file() and is_ledger(folder):
        with suppress(DamagedManifest):
            return Ledger.from_manifest(folder)
    return None


def changes_from(folder: UPath, previous: Ledger | None, recipe: Recipe) -> list[str]:
    earlier = previous.manifest if previous else _unfinished_recipe(folder)
    return _differences(earlier, recipe) if earlier else []


def in_brief(changes: Sequence[str]) -> str:
    return first_few(changes, DIFFERENCES_SHOWN, "; ")


def require_free_or_ours(folder: UPath) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --corpus a new or empty folder.")
    if folder.is_dir() and not is_ledger(folder):
        names = sorted(file.name for file in folder.iterdir() if not file.name.startswith("."))
        if others := [name for name in names if name.lower() not in _LEFT_BY_WINDOWS]:
            raise InputError(
                f"{folder} holds files that ccaudit did not write, such as {others[0]}. "
                "Give --corpus a new or empty folder."
            )


def _unfinished_recipe(folder: UPath) -> Mapping[str, Any] | None:
    """None where the earlier run finished no file, so that there is nothing to lose."""
    try:
        started: dict[str, Any] = json.loads((folder / STARTED).read_bytes())
        require_known_format(folder, started["format_version"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    return started if any(stored.sha256 for stored in receipts(folder)) else None


def _differences(earlier: Mapping[str, Any], recipe: Recipe) -> list[str]:
    now = json.loads(json.dumps(asdict(recipe)))
    if earlier.get("command") != recipe.command:
        return [f"by {earlier.get('command')}, not {recipe.command}"]
    changes = list(_changed_values(earlier.get("settings"), now["settings"], ""))
    if recipe.inputs and "inputs" in earlier:
        gone = [each for each in earlier["inputs"] if each not in now["inputs"]]
        new = [each for each in now["inputs"] if each not in earlier["inputs"]]
        old_by_name, new_names = {each["name"]: each for each in gone}, {each["name"] for each in new}
        for each in new:
            if old := old_by_name.get(each["name"]):
                changes.append(f"input {each['name']} has changed ({next(_changed_values(old, each, ''))})")
            else:
                changes.append(f"input {each['name']} is new")
        changes += [f"input {name} is no longer given" for name in old_by_name if name not in new_names]
    return changes


def _changed_values(old: Any, new: Any, name: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        # Under another name, such as another rule set's, the details differ as a matter of course.
        for key in ["name"] if old.get("name") != new.get("name") else old | new:
            yield from _changed_values(old.get(key), new.get(key), f"{name}.{key}".lstrip("."))
    elif old != new:
        yield f"{name} was {_brief(old)} and is now {_brief(new)}"


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:37]}..."
