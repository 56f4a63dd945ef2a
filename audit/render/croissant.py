"""Croissant 1.1 metadata, with its responsible-AI fields. Paths in it are relative to the corpus's folder."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from ccaudit_audit.engine import Results
from ccaudit_audit.render.answers import Answers
from ccaudit_audit.render.data_files import json_bytes
from ccaudit_audit.render.privacy import file_pattern
from ccaudit_audit.render.shared_files import shared_files

_ANSWERED = {
    "url": "homepage",
    "license": "licence",
    "version": "version",
    "datePublished": "published",
    "citeAs": "citation",
    "rai:dataCollection": "gathering",
    "rai:dataPreprocessingProtocol": "cleaning",
    "rai:dataUseCases": "suitable_uses",
    "rai:dataLimitations": "unsuitable_uses",
    "rai:dataBiases": "biases",
    "rai:dataSocialImpact": "harms",
    "rai:personalSensitiveInformation": "personal_data",
    "rai:dataReleaseMaintenancePlan": "updates",
}
_MEDIA_TYPES = {"JSON Lines": "application/jsonlines", "Parquet": "application/x-parquet"}


def croissant(results: Results, title: str, answers: Answers, description: str) -> bytes:
    """What the user has not answered is left out, never made up."""
    run = results.run
    described = {
        "@context": json.loads(files("reports_templates").joinpath("croissant_context.json").read_bytes()),
        "@type": "sc:Dataset",
        "conformsTo": ["http://mlcommons.org/croissant/1.1", "http://mlcommons.org/croissant/RAI/1.0"],
        "name": title[:255],
        "description": description,
        **{name: answers[key] for name, key in _ANSWERED.items() if answers[key]},
    }
    if makers := list(creators(answers["creators"], answers["organisation"])):
        described["creator"] = makers
    return json_bytes(described | _data_files(shared_files(run)))


def creators(people: str, organisations: str) -> Iterator[dict[str, str]]:
    """Lines and semicolons part names. Commas and "and" part only whole names: "Müller, Zoë" is one."""
    for entry in _entries(people):
        names = re.split(r",? (?:and|&) |, ", entry)
        for name in names if all(" " in name for name in names) else [entry]:
            yield {"@type": "sc:Person", "name": name}
    yield from ({"@type": "sc:Organization", "name": name} for name in _entries(organisations))


def _entries(answer: str) -> Iterator[str]:
    return filter(None, map(str.strip, re.split(r"[\n;]", answer)))


def _data_files(inputs: list[Mapping[str, Any]]) -> dict[str, Any]:
    """One set of files for each layout."""
    layouts = defaultdict(list)
    for file in inputs:
        layouts[file["format"], file["text_field"], file["url_field"]].append(file_pattern(file))
    sets, records = [], []
    for number, ((format_, *fields), paths) in enumerate(layouts.items(), 1):
        name, media_type = f"files_{number}", _MEDIA_TYPES.get(format_, "application/octet-stream")
        sets.append({"@type": "cr:FileSet", "@id": name, "encodingFormat": media_type, "includes": paths})
        # A nested field is not a column.
        columns = [field for field in fields if field and re.fullmatch(r"\w+", field)]
        if format_ in _MEDIA_TYPES and columns:
            records.append(_record_set(name, columns))
    return {"distribution": sets, "recordSet": records}


def _record_set(file_set: str, columns: list[str]) -> dict[str, Any]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{file_set}_records/{column}",
            "dataType": "sc:Text",
            "source": {"fileSet": {"@id": file_set}, "extract": {"column": column}},
        }
        for column in dict.fromkeys(columns)
    ]
    return {"@type": "cr:RecordSet", "@id": f"{file_set}_records", "field": fields}
