"""The last step of every audit. Results are published, so they name sites and ids, and never a single page.

It works on any table or fact, a plug-in's too. It cannot tell whether a passage is somebody's own: a measure
that lists anything of the corpus must ask `may_publish`.
"""

import glob
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from ccaudit_audit.engine import NotMeasured, Results
from ccaudit_audit.engine.disclosure import (
    FILE_WORDS,
    LANGUAGE_AND_SCRIPT,
    LETTERS,
    MIN_SOURCES,
    MIN_TEXTS,
    Holders,
    may_publish,
)
from ccaudit_audit.engine.long_tables import release_rows
from ccaudit_audit.engine.results import Section
from ccaudit_audit.engine.run_record import Run
from ccaudit_core.readers.formats import Format
from ccaudit_core.text.masking import mask
from ccaudit_core.text.urls import bare_url, site_of

# With at least this many files, and under two documents to a file, the files are taken for single pages.
MANY_FILES = 10
PAGE_BYTES = 200_000  # So are many JSON files that are smaller than this.
FEW_ROWS = 1000  # A longer column is searched as a whole, which has a fixed cost.
_NUMBERS_AND_TIMES = "biufcmM"  # NumPy's letters for these kinds of column.
_PAGE_ENDING = re.compile(r"\.(txt|md|html?|pdf|docx?|odt|rtf|eml|msg|vcf|jpe?g|png|gif|heic)\b", re.I)
_DESCRIBES_THE_FOLDER = re.compile(r"(.*/)?(readme|licen[cs]e|changelog|notice|requirements)(\.\w+)?", re.I)
_ENDING = re.compile(r"(\.[a-z]\w{0,6})?(\.(gz|zst|zstd|bz2|xz))?( \(excluded\))?$", re.I)
_ID = r"[0-9a-f]{16,}"
_CODE_OR_WORD = re.compile(rf"(?<![^\W_])(?P<code>{_ID}|{LANGUAGE_AND_SCRIPT})(?![^\W_])|{LETTERS.pattern}")
_STARS_AND_NUMBERS = re.compile(r"[*\d](?:(?:[^\w/]|_)*?[*\d])*")
_PLACE = re.compile(r"(.+?)((?:, \w+ [\d,]+)?: [^:]*)", re.DOTALL)
_WEB_ADDRESS = re.compile(r"(?i)(?:(?:https?|ftp)://|\bwww\.)[^\s\"'<>]+")
# Other text is spared the masking, which is slow.
_MAY_BE_PERSONAL = (
    r"(?i)://|www\."
    r"|[@＠﹫]|%(?:25)?40|&#|&commat;|[ \[({<](?:at|ät|arroba)[ \])}>]"  # An e-mail address.
    r"|_dot_|_at_[\w-]+\.(?:com|org|net|edu|gov)\b"  # Not any "_at_", as in the field created_at_utc.year.
    r"|8(?:00|33|44|55|66|77|88)[-.]"  # A phone number that is spelt in letters.
    r"|\d(?:\D{0,3}\d){6}|\d\.\d+\.\d+\.\d|::|:\w+:\w+:"  # A phone number or an IP address.
)
_HOLDS_SITES = re.compile(r"(.*_)?(site|domain|host)s?")
# Long runs of digits that masking would take for phone numbers.
_NO_PHONE_NUMBER = re.compile(
    rf"(?<![0-9a-z]){_ID}(?![0-9a-z])"
    r"|(?<!\d)(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6})?(?!\d)"  # A date or time, as 20190418101243.
    r"|(?<![\d+ ])0\d\d_\d{5}(?!\d)|(?<![\d+ ])00\d{3,4}(?![\d ])"  # A shard's number, as 000_00012.
    r"|[<>]=? ?[\d.]+"  # A threshold.
    r"|(?<!\S)(?<![\d)] )(?:[1-9]\d{6,8}|\d+\.\d{5,})(?! ?[\d(]|\S)"  # A plain number that stands alone.
)
_DIGITS, _STAND_INS = "0123456789", "".join(map(chr, range(0x10400, 0x1040A)))  # Letters that no name uses.


def publishable(results: Results) -> Results:
    sizes = results.facts.get("overview", {})
    sliced = results.run["slice"] or {}
    documents = sliced.get("read") or sizes.get("documents_read", sizes.get("documents"))
    manifest = results.run["manifest"] or {}
    pages = _single_pages(results.run["files"], documents)
    pages |= _single_pages(manifest.get("inputs", []), manifest.get("documents"))
    # The names that the author gave to the corpus and its stages are published anyway.
    stages = [stage["name"] for each in results.run["filters"] for stage in each["stages"]]
    own_words = LETTERS.findall(" ".join([results.run["corpus"], *stages]).lower())
    words = {*sizes.get(FILE_WORDS, ()), *own_words}
    sections = {name: _public_section(section, pages) for name, section in results.sections.items()}
    return Results(_public_run(results.run, pages, words), sections)


def public_text(text: str) -> str:
    """Web addresses shrink to their sites. E-mail addresses, phone numbers and IP addresses are masked."""
    if not re.search(_MAY_BE_PERSONAL, text) or re.fullmatch(r"hf://\S+", text):
        return text
    text = _WEB_ADDRESS.sub(lambda found: site_of(found[0]) or "[address]", text)
    guarded = _NO_PHONE_NUMBER.sub(lambda found: found[0].translate(str.maketrans(_DIGITS, _STAND_INS)), text)
    return mask(guarded).translate(str.maketrans(_STAND_INS, _DIGITS))


def short_path(typed: str) -> str:
    """A path as the user typed it, alone or after `NAME=`. Of an absolute one, only the last part is kept."""
    if named := re.fullmatch(r"([^=/\\:]+=)(.+)", typed):
        return named[1] + short_path(named[2])
    if "://" in typed:
        return typed if typed.startswith("hf://") else PureWindowsPath(bare_url(typed) or typed).name
    # As a Windows path it may have either kind of slash.
    return PureWindowsPath(typed).name if PureWindowsPath(typed).root else typed


def file_pattern(file: Mapping[str, Any]) -> str:
    """A glob that finds one of the published `run["files"]`, relative to the corpus."""
    return str(file.get("pattern") or glob.escape(file["name"]))


def _public_section(section: Section, pages: Mapping[str, str]) -> Section:
    if found := section.findings:
        tables = {name: _public_table(table, pages) for name, table in found.tables.items()}
        facts = {name: fact for name, fact in found.facts.items() if name != FILE_WORDS}
        return replace(section, findings=replace(found, tables=tables, facts=_public(facts, pages)))
    lack = section.not_measured
    return replace(section, not_measured=lack and NotMeasured(public_text(lack.reason), lack.command))


def _public_table(table: pd.DataFrame, pages: Mapping[str, str]) -> pd.DataFrame:
    if "url" in table and pd.api.types.infer_dtype(table["url"]) in ("string", "empty"):
        sites = table["url"].map(site_of, na_action="ignore")
        table = table.assign(url=sites).drop(columns="site", errors="ignore").rename(columns={"url": "site"})
    changed = {}
    for name, column in table.items():
        if column.dtype.kind not in _NUMBERS_AND_TIMES and _may_change(column, pages):
            public = column.map(lambda value, key=str(name): _public(value, pages, key), na_action="ignore")
            changed[name] = public.astype(object) if column.dtype == object else public
    if changed:
        table = table.copy(deep=False)
        for name, column in changed.items():
            table[name] = column
    return table.rename(columns=lambda name: _public(name, pages))


def _may_change(column: pd.Series, pages: Mapping[str, str]) -> bool:
    if pd.api.types.infer_dtype(column) != "string":
        return True
    key = str(column.name)
    if len(column) <= FEW_ROWS:
        texts = {text for text in column.tolist() if isinstance(text, str)}
        return any(_public(text, pages, key) != text for text in texts)
    suspect = column.str.contains("[@/]" if _HOLDS_SITES.fullmatch(key) else _MAY_BE_PERSONAL, na=False)
    release_rows()
    return not column[suspect].str.fullmatch(_ID).all() or bool(pages and column.isin(list(pages)).any())


def _public(value: Any, pages: Mapping[str, str], key: str = "") -> Any:
    """A fact or a cell. `key` is the name under which it stands."""
    if isinstance(value, str):
        is_site = _HOLDS_SITES.fullmatch(key) and not re.search("[@/]", value)
        return value if is_site else pages.get(value) or public_text(value)
    if isinstance(value, Mapping):
        if isinstance(value.get("url"), str):
            others = {name: each for name, each in value.items() if name != "url"}
            value = others | {"site": site_of(value["url"])}
        return {_public(name, pages, key): _public(each, pages, str(name)) for name, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_public(each, pages, key) for each in value)
    return value


def _public_run(run: Run, pages: Mapping[str, str], words: Set[str]) -> Run:
    """A study, the versions and the resources' licences are the author's or ours, and stay as they are."""
    own = ("manifest", "versions", "resources", "files")
    public: Run = run | _public({name: value for name, value in run.items() if name not in own}, pages)
    public["options"] = _public(run["options"], {})
    public["published_if"] = {"sources": MIN_SOURCES, "texts": MIN_TEXTS}
    public["corpus"] = _public_name(run["corpus"])
    public["files"] = _public_files(run["files"], pages, words)
    public["ignored_files"] = _public_ignored(run["ignored_files"], words)
    public["irregular_examples"] = _public_places(run["irregular_examples"], pages, words)
    public["resources"] = [each | {"name": _public_name(each["name"])} for each in run["resources"]]
    if manifest := run["manifest"]:
        public["manifest"] = manifest = dict(manifest)
        if "inputs" in manifest:
            manifest["inputs"] = _public_files(manifest["inputs"], pages, words)
        if "ignored" in manifest:
            manifest["ignored"] = _public_ignored(manifest["ignored"], words)
        if log := manifest.get("read_log"):
            manifest["read_log"] = log | {"examples": _public_places(log["examples"], pages, words)}
    return public


def _single_pages(files: Sequence[Mapping[str, Any]], documents: int | None) -> dict[str, str]:
    """The files that each hold one document, and so are named after it; and what to call them instead."""
    one_each = documents is not None and documents < 2 * len(files)
    small_json = {
        file["name"] for file in files if file.get("format") == Format.JSON and file["size"] < PAGE_BYTES
    }
    return {
        file["name"]: _any_such(file["name"])
        for file in files
        if file.get("format") == Format.TEXT
        or (one_each and len(files) >= MANY_FILES)
        or (file["name"] in small_json and (one_each or len(small_json) >= MANY_FILES))
    }


def _public_files(
    files: Sequence[Mapping[str, Any]], pages: Mapping[str, str], words: Set[str]
) -> list[dict[str, Any]]:
    """A file that is not named in full gets a `pattern` that finds it. Like ones share a row."""
    rows: dict[Any, dict[str, Any]] = {}
    for number, file in enumerate(files):
        name = file["name"]
        row = {key: each if key == "name" else _public(each, {}) for key, each in file.items()}
        if "pattern" in file or (public := pages.get(name) or _public_file(name, words)) == name:
            rows[number] = row
            continue
        parts = re.split(r"\*|\[(?:e-mail|number|address)\]", public)
        pattern = "**/" * (name in pages) + "*".join(map(glob.escape, parts))
        alike = {key: each for key, each in row.items() if key not in ("name", "size", "sha256")}
        start = {"name": public, "size": 0, **alike, "pattern": pattern, "count": 0}
        row = rows.setdefault((pattern, repr(alike)), start)
        row["count"] += 1
        row["size"] += file.get("size", 0)
    return list(rows.values())


def _public_ignored(names: Sequence[str], words: Set[str]) -> list[str]:
    pages = {name for name in filter(_PAGE_ENDING.search, names) if not _DESCRIBES_THE_FOLDER.fullmatch(name)}
    public = (_any_such(name) if name in pages else _public_file(name, words) for name in names)
    return list(dict.fromkeys(public))


def _public_places(places: Sequence[str], pages: Mapping[str, str], words: Set[str]) -> list[str]:
    """Each is a file's name, perhaps a line's number, and what happened there."""
    public = []
    for place in places:
        name, rest = found.groups() if (found := _PLACE.fullmatch(place)) else (place, "")
        # Among the files, a name can have a side or a stage before it.
        is_page = any(name in page for page in pages) or _PAGE_ENDING.search(name)
        public.append((_any_such(name) if is_page else _public_file(name, words)) + public_text(rest))
    return public


def _public_file(name: str, words: Set[str]) -> str:
    """A star stands for each word that may not be published, and for the numbers beside it."""

    def shown(found: re.Match[str]) -> str:
        word = found[0].lower()
        return found[0] if found["code"] or word in words or may_publish(Holders(), word) else "*"

    starred = _CODE_OR_WORD.sub(shown, _public_name(name))
    return _STARS_AND_NUMBERS.sub(lambda run: "*" if "*" in run[0] else run[0], starred)


def _any_such(name: str) -> str:
    return _starred(_ending(name))


@cache
def _starred(ending: str) -> str:
    return _public_file(f"*{ending}", set())


def _public_name(name: str) -> str:
    """Folder by folder, and without the ending, which would be taken for part of an e-mail address."""
    ending = _ending(name)
    return "/".join(map(public_text, name.removesuffix(ending).split("/"))) + ending


def _ending(name: str) -> str:
    found = _ENDING.search(name)
    return found[0] if found else ""
