"""Small corpora for tests, and the real samples read without our own readers."""

import gzip
import json

import ccaudit

TEXT_FIELDS = ("text", "content", "contents", "raw_content")


def json_lines(path):
    with gzip.open(path) as file:
        return [json.loads(line) for line in file if line.strip()]


def real_texts(*paths):
    records = [record for path in paths for record in json_lines(path)]
    return [next(record[field] for field in TEXT_FIELDS if field in record) for record in records]


def write_corpus(path, records):
    """Each record is a dictionary, or just a text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"text": each} if isinstance(each, str) else each) + "\n" for each in records)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def measure(corpus, *sections, **options):
    return ccaudit.datasheet(corpus, None, sections=sections, **{"workers": 1, **options})
