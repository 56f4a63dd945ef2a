"""C4's rules written the slow, obvious way, with langdetect and spaCy themselves."""

import re
from functools import cache
from hashlib import md5

import langdetect
import spacy

POLICIES = "terms of use|privacy policy|cookie policy|uses cookies|use of cookies|use cookies"


@cache
def _pipeline():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline


def sentences(text):
    return len(list(_pipeline()(text).sents))


@cache
def language(text):
    langdetect.DetectorFactory.seed = 0
    try:
        top = langdetect.detect_langs(text)[0]
    except (langdetect.LangDetectException, IndexError):
        return "unknown", 0.0
    return top.lang, top.prob


def is_english(text):
    code, probability = language(text)
    return code == "en" and probability >= 0.99


def has_entry(text, entries):
    return re.search(rf"(?:\W|^)({'|'.join(map(re.escape, entries))})(?:\W|$)", text.lower()) is not None


def clean(text, released):
    """The cleaned text, and the rules that cleaning finds the page to fail."""
    kept, reasons = [], set()
    if released and len(text) > 190_000:
        reasons.add("too_long")
    if not released and "lorem ipsum" in text.lower():
        reasons.add("lorem_ipsum")
    for line in text.splitlines():
        line = line.strip()
        if released:
            if any(len(word) > 1000 for word in line.split()):
                continue
            line = re.sub(r"\[(\d*|edit|citation needed)\]", "", line)
        if not re.search(r'[.?!"]\Z', line) or line.endswith("..."):
            continue
        if len(line.split()) < (5 if released else 3):
            continue
        if released:
            if "lorem ipsum" in line.lower():
                reasons.add("lorem_ipsum")
            if "javascript" in line.lower():
                continue
            if "{" in line:
                reasons.add("curly_bracket")
            if re.search(POLICIES, line.lower()):
                continue
        kept.append(line)
    if sum(map(sentences, kept)) < (3 if released else 5):
        reasons.add("too_few_sentences")
    return "\n".join(kept).strip(), reasons


def verdicts(pages, released, entries):
    """Each page's cleaned text and reasons. Pages are dictionaries of `text` and `url`."""
    texts, reasons = map(list, zip(*(clean(page["text"], released) for page in pages), strict=True))
    if released:
        _deduplicate(pages, texts, reasons)
    for page, text, failed in zip(pages, texts, reasons, strict=True):
        tests = {
            "language": not is_english(page["text"]),
            "sentences_after_deduplication": released and sentences(text) < 3,
            "language_after_cleaning": released and not is_english(text),
            "blocklist": has_entry(text, entries),
        }
        failed.update(reason for reason, fails in tests.items() if fails)
    return list(zip(texts, reasons, strict=True))


def _digest(text):
    return md5(text.encode()).hexdigest()


def _deduplicate(pages, texts, reasons):
    keys = [re.sub(r"https?://(www\.)?|\?(utm_|ref|feed).*", "", page["url"]).rstrip("/") for page in pages]
    seen = set()
    for row in sorted(range(len(pages)), key=lambda row: _digest(pages[row]["text"]), reverse=True):
        if "too_long" not in reasons[row]:
            if keys[row] in seen:
                reasons[row].add("duplicate_url")
            seen.add(keys[row])
    seen = set()
    for row in sorted(range(len(pages)), key=lambda row: _digest(keys[row])):
        if not reasons[row]:
            kept = []
            for line in texts[row].split("\n"):
                if line.strip().lower() not in seen:
                    seen.add(line.strip().lower())
                    kept.append(line)
            texts[row] = "\n".join(kept)
