"""The plain way to do each piece of work, with the usual libraries. Each task imports only what it needs."""

import base64
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.timing import serve

CAPTURED = "2026-06-01T00:00:00Z"
STUDY_TERMS = {
    "adhd": r"\badhd\b",
    "attention_deficit": r"attention[-\s]?deficit",
    "autism": r"\bautism\b",
    "autistic": r"\bautistic\b",
    "autism_spectrum": r"autism[-\s]?spectrum",
    "asd": r"\bASD\b",
    "frustration": r"\bfrustration\b",
    "sadness": r"\bsadness\b",
    "loneliness": r"\bloneliness\b",
}


def records(path: str) -> Iterator[dict[str, Any]]:
    with gzip.open(path) if path.endswith(".gz") else Path(path).open("rb") as file:
        yield from map(json.loads, file)


def bodies(path: str) -> Iterator[tuple[str, bytes]]:
    for page in records(path):
        yield (
            page["url"],
            page["html"].encode() if page.get("html") else base64.b64decode(page["html_base64"]),
        )


def read(corpus: str) -> int:
    return sum(1 for _ in records(corpus))


def tokens(corpus: str) -> dict[str, int]:
    import spacy

    tokenizer, per_site = spacy.blank("en").tokenizer, Counter[str]()
    for record in records(corpus):
        per_site[urlsplit(record["url"]).hostname] += len(tokenizer(record["text"]))
    return per_site


def _c4_expression(entries: str) -> re.Pattern[str]:
    listed = "|".join(map(re.escape, Path(entries).read_text("utf-8").splitlines()))
    return re.compile(rf"(?:\W|^)({listed})(?:\W|$)")


def blocklist(corpus: str, entries: str) -> list[int]:
    expression = _c4_expression(entries)
    return [row for row, record in enumerate(records(corpus)) if expression.search(record["text"].lower())]


def contamination(corpus: str, examples: str) -> list[int]:
    from ahocorasick_rs import AhoCorasick

    def normalised(text: str) -> str:
        return re.sub(r"[\W_]+", " ", f" {text.lower()} ")

    automaton, found = AhoCorasick([normalised(each["text"]) for each in records(examples)]), set[int]()
    for record in records(corpus):
        matches = automaton.find_matches_as_indexes(normalised(record["text"]), overlapping=True)
        found.update(number + 1 for number, _, _ in matches)
    return sorted(found)


def c4_rules(corpus: str, entries: str) -> dict[str, int]:
    """Every rule on every page, as ours are."""
    import langdetect
    from datatrove.data import Document
    from datatrove.pipeline.filters import C4QualityFilter

    langdetect.DetectorFactory.seed = 0
    quality, expression, counts = C4QualityFilter(), _c4_expression(entries), Counter[str]()
    for record in records(corpus):
        try:
            top = langdetect.detect_langs(record["text"])[:1]
        except langdetect.LangDetectException:
            top = []
        english = any(each.lang == "en" and each.prob >= 0.99 for each in top)
        document = Document(record["text"], id="")
        clean, listed = quality.filter(document) is True, expression.search(document.text.lower())
        counts.update(noclean=english, en=english and clean and not listed)
    return counts


def recipe(corpus: str, entries: str, examples: str) -> dict[str, Any]:
    """The paper's analyses one after another. It is less than our datasheet measures."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.feature_extraction.text import TfidfVectorizer

    from ccaudit_audit.fields.identity import IDENTITIES

    identities = [re.compile(rf"\b(?:{identity.pattern})\b") for identity in IDENTITIES]
    blocked, mentions, excluded = set(blocklist(corpus, entries)), Counter[tuple[int, bool]](), []
    for row, record in enumerate(records(corpus)):
        lower = record["text"].lower()
        mentions.update(
            (n, row in blocked) for n, identity in enumerate(identities) if identity.search(lower)
        )
        if row in blocked:
            excluded.append(record["text"])
    vectors = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(excluded)
    KMeans(min(50, len(excluded)), random_state=0).fit(vectors)
    PCA(2).fit_transform(vectors)
    return {
        "tokens": sum(tokens(corpus).values()),
        "blocked": len(blocked),
        "english": c4_rules(corpus, entries)["noclean"],
        "contaminated": len(contamination(corpus, examples)),
    }


def scan(*files: str) -> dict[str, int]:
    from warcio import ArchiveIterator

    terms, counts = {name: re.compile(each, re.I) for name, each in STUDY_TERMS.items()}, Counter[str]()
    for path in files:
        with Path(path).open("rb") as file:
            for record in ArchiveIterator(file):
                if record.rec_type != "conversion":
                    continue
                text = record.content_stream().read().decode(errors="replace")
                words = len(text.split())
                counts.update(docs_scanned=1, tokens_scanned=words)
                if len(text) >= 500:
                    counts.update(docs_minlen=1, tokens_minlen=words)
                    counts.update(name for name, term in terms.items() if _has_hit(name, term, text))
    return counts


def _has_hit(name: str, term: re.Pattern[str], text: str) -> bool:
    if name != "asd":
        return term.search(text) is not None
    return any(
        "autism" in text[max(0, hit.start() - 200) : hit.end() + 200].lower() for hit in term.finditer(text)
    )


def pages(path: str) -> list[list[object]]:
    import trafilatura
    from datatrove.data import Document
    from datatrove.pipeline import filters
    from htmldate import find_date
    from w3lib.encoding import html_to_unicode

    gate = (
        filters.GopherRepetitionFilter(),
        filters.GopherQualityFilter(),
        filters.FineWebQualityFilter(line_punct_thr=0.0),
    )
    latest = datetime.fromisoformat(CAPTURED).replace(tzinfo=None) + timedelta(hours=48)
    verdicts: list[list[object]] = []
    for url, body in bodies(path):
        html = html_to_unicode(None, body)[1]
        text = trafilatura.extract(html, favor_precision=True, include_tables=False, include_comments=False)
        if not text:
            verdicts.append([])
            continue
        tree = trafilatura.load_html(html)  # It has no comments, whose dates are not the page's.
        dates = (
            find_date(tree, extensive, original_date=True, url=url, min_date="1995-01-01", max_date=latest)
            for extensive in (False, True)
        )
        next(filter(None, dates), None)  # Timed but not compared: we take fewer dates for stated.
        lines = Document("\n".join(filter(None, map(str.rstrip, text.split("\n")))), id="")
        verdicts.append([len(text), *(rule.filter(lines) is True for rule in gate)])
    return verdicts


if __name__ == "__main__":
    serve(globals())
