"""The corpus folder's data set card. Its configs let `datasets` load each variant from the ledger."""

import hashlib
import textwrap
from typing import Any

import yaml

from ccaudit_core.files.storage import write_bytes
from ccaudit_core.ledger.files import CARD
from ccaudit_core.ledger.reading import Ledger, recorded_study
from ccaudit_core.ledger.schema import VARIANT_TEXT, WITH_BACKGROUND
from ccaudit_core.runtime.progress import log

WHOLE_LEDGER = "ledger"
_MEANINGS = {
    "noclean": "English pages, as they were read",
    "noblocklist": "Those that pass C4's cleaning rules, cleaned",
    "en": "Those that also hold no entry of the blocklist",
    "study": "The main text of the pages that pass the study's rules",
}
_PAPER_RULES = """
C4's rules are applied as Dodge et al. (2021) summarise them, with the thresholds in `manifest.json`. Raffel
et al. (2020) describe more rules, and the code that made C4 differs from both.
"""
_BODY = """\
# A web corpus with a record of what was removed
{note}
`ccaudit {command}` wrote this corpus in format version {version}. The Parquet files in `ledger/` hold one row
for each page, kept or not. `reasons` lists every rule that a page fails, and each variant is a query on the
rows. `manifest.json` holds the settings, inputs, checksums and counts.

| Config | Documents | Text column | What it holds |
|---|---:|---|---|
{rows}
{rules}
```python
import datasets

corpus = datasets.load_dataset("path/to/this/folder", "{default}", split="train")
```

`ccaudit datasheet` documents the corpus, `ccaudit verify` checks it, and `ccaudit export` writes one variant
to a file of its own.

**This folder is for your own use.** Its files hold the full text of removed pages too, which can be offensive
or personal, and belongs to its authors. To share only the text that was kept, share what `ccaudit export`
writes, with the card of its datasheet.
"""


def write_card(ledger: Ledger) -> None:
    """A card that the user has edited stays as it is."""
    file = ledger.folder / CARD
    text = _card(ledger).encode()
    if file.exists() and not _is_unedited(file.read_bytes()):
        name = f"README.ccaudit-{_digest(text)}.md"
        log.warning("%s was edited, so it stays as it is. The current card is %s.", CARD, name)
        file = ledger.folder / name
        if file.exists():
            return
    write_bytes(file, text + _seal(text))


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:12]


def _seal(text: bytes) -> bytes:
    return f"\n<!-- Written by ccaudit: {_digest(text)} -->\n".encode()


def _is_unedited(card: bytes) -> bool:
    text = card[: -len(_seal(b""))]
    return card == text + _seal(text)


def _configs(ledger: Ledger) -> list[dict[str, Any]]:
    # Named one by one: a pattern would pass over a missing shard, and take in those of an unfinished run.
    files = [{"split": "train", "path": [each.stored.path for each in ledger.shards if each.stored.rows]}]
    configs = [
        {
            "config_name": variant,
            "default": variant == ledger.choose_variant(None),
            "data_files": files,
            "columns": ["id", "url", "captured", VARIANT_TEXT[variant]],
            "filters": [[f"in_{variant}", "==", True]],
        }
        for variant in ledger.variants
    ]
    return [*configs, {"config_name": WHOLE_LEDGER, "data_files": files}]


def _card(ledger: Ledger) -> str:
    manifest, default = ledger.manifest, ledger.choose_variant(None)
    rows = [
        f"| `{variant}` | {count:,} | `{VARIANT_TEXT[variant]}` | {_MEANINGS[variant]} |"
        for variant, count in manifest["variants"].items()
    ]
    whole = "Every page, with every verdict" + f", {WITH_BACKGROUND}" * ("collection" in manifest)
    rows.append(f"| `{WHOLE_LEDGER}` | {manifest['documents']:,} | all | {whole} |")
    by_paper = manifest["settings"].get("rules", {}).get("name") == "paper"
    # Indented, a study's own note is shown as it was typed and is never taken for markup.
    note = " ".join((recorded_study(manifest).get("note") or "").split())
    body = _BODY.format(
        note=note and f"\n{textwrap.indent(textwrap.fill(note, 90), '    ')}\n",
        command=manifest["command"],
        version=manifest["format_version"],
        rows="\n".join(rows),
        rules=_PAPER_RULES * by_paper,
        default=default,
    )
    # The Hub's viewer ignores a config's filters, and would show the removed pages under every variant.
    header = {"viewer": False, "configs": _configs(ledger)}
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body}"
