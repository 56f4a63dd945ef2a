"""Fetches known benchmarks from their makers, and writes them as JSON Lines."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ccaudit_core.files.scratch import temporary_folder
from ccaudit_core.net.downloads import download
from ccaudit_core.readers.data_sets import import_datasets

LAMA_ARCHIVE = "https://dl.fbaipublicfiles.com/LAMA/data.zip"
# The archive holds templates only for T-REx. These are from LAMA's own experiment script.
GOOGLE_RE_TEMPLATES = {
    "place_of_birth_test": "[X] was born in [Y] .",
    "date_of_birth_test": "[X] (born [Y]).",
    "place_of_death_test": "[X] died in [Y] .",
}


def _write(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


@dataclass(frozen=True)
class FromHub:
    dataset: str
    config: str
    split: str
    scripted: bool = False
    """It needs a loading script, which `datasets` no longer runs, so we read the Hub's Parquet copy."""

    def __call__(self, path: Path) -> None:
        datasets = import_datasets()
        if self.scripted:
            files = f"hf://datasets/{self.dataset}@refs/convert/parquet/{self.config}/{self.split}/*.parquet"
            rows = datasets.load_dataset("parquet", data_files=files, split="train", streaming=True)
        else:
            rows = datasets.load_dataset(self.dataset, self.config, split=self.split, streaming=True)
        _write(map(_for_matching, rows), path)


def _for_matching(row: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the source articles, which are large and not searched for."""
    if "endings" in row:  # HellaSwag
        item = {"ctx": row["ctx"], "endings": row["endings"], "label": int(row["label"])}
        return item | {"text": f"{row['ctx']} {row['endings'][item['label']]}"}
    return {name: value for name, value in row.items() if name not in ("document", "documents", "input_text")}


@dataclass(frozen=True)
class FromLama:
    part: str
    """`TREx` or `Google_RE`."""
    url: str = LAMA_ARCHIVE

    def __call__(self, path: Path) -> None:
        with temporary_folder() as folder:
            download(self.url, folder / "lama.zip", offline=False)
            with zipfile.ZipFile(folder / "lama.zip") as archive:
                _write(self._filled_templates(archive), path)

    def _filled_templates(self, archive: zipfile.ZipFile) -> Iterator[dict[str, str]]:
        def records(name: str) -> list[dict[str, str]]:
            return [json.loads(line) for line in archive.read(name).splitlines() if line.strip()]

        templates = {each["relation"]: each["template"] for each in records("data/relations.jsonl")}
        for relation, template in sorted((templates | GOOGLE_RE_TEMPLATES).items()):
            if (name := f"data/{self.part}/{relation}.jsonl") in archive.namelist():
                for fact in records(name):
                    yield {
                        "text": template.replace("[X]", fact["sub_label"]).replace("[Y]", fact["obj_label"])
                    }
