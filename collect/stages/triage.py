"""Cheap rules that reject a hit before its page is fetched. Every rule that fires is recorded."""

import re
from collections.abc import Iterable, Mapping

from ccaudit_collect.study.model import DirectorySettings, TriageSettings
from ccaudit_core.filters.study import BOILERPLATE_SIGNATURE, DIRECTORY_PAGE, TRIAGE_REASONS, URL_DENYLIST
from ccaudit_core.text.urls import site_of
from ccaudit_core.text.user_patterns import prefilter_for, user_pattern

_REASON_OF_KIND = {
    "signature": BOILERPLATE_SIGNATURE,
    "directory": DIRECTORY_PAGE,
    "url": URL_DENYLIST,
    "host": URL_DENYLIST,
}
_SEPARATOR = re.compile(r"[,;|/•»›\n]")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")
_SINGLE_LETTER = re.compile(r"(?<![\w'’])[A-Za-z](?![\w'’])")  # Not the s of "it's".
_ASCII_WORD = re.compile(r"\b[A-Za-z]+\b")
_SCHEME_AND_HOST = re.compile(r"^(?:\w+:)?//[^/?#]*")


def text_rules(text: str, start: int, end: int, settings: TriageSettings) -> list[str]:
    """The rules that fire on the text around a hit, as `signature:add to cart` and `directory`."""
    window = text[max(0, start - settings.window_chars) : end + settings.window_chars]
    lines = [" ".join(words) for line in window.splitlines() if (words := line.split())]
    flat = " ".join(lines)
    possible = prefilter_for(settings.signatures.values()).possible(flat.encode())
    suspects = dict(each for number, each in enumerate(settings.signatures.items()) if number in possible)
    fired = _matching("signature", suspects, flat)
    if sum(directory_features("\n".join(lines), settings.directory).values()) >= settings.directory.min_score:
        fired.append("directory")
    return fired


def url_rules(url: str, settings: TriageSettings) -> list[str]:
    return [
        *_matching("url", settings.url_denylist, _SCHEME_AND_HOST.sub("", url)),
        *_matching("host", settings.host_denylist, site_of(url) or ""),
    ]


def reasons_of(rules: Iterable[str]) -> list[str]:
    """The ledger's codes for some fired rules."""
    found = {_REASON_OF_KIND[rule.partition(":")[0]] for rule in rules}
    return [reason for reason in TRIAGE_REASONS if reason in found]


def _matching(kind: str, patterns: Mapping[str, str], text: str) -> list[str]:
    return [f"{kind}:{name}" for name, pattern in patterns.items() if user_pattern(pattern).occurs(text)]


def directory_features(text: str, limits: DirectorySettings) -> dict[str, bool]:
    """Six signs of an index page, worth a point each."""
    pieces = _SEPARATOR.split(text)
    thousands = max(1, len(text)) / 1000
    separator_rate = (len(pieces) - 1) / thousands
    lengths = [length for piece in pieces if (length := len(piece.strip()))]
    short = sum(
        limits.short_fragment_min_chars <= each <= limits.short_fragment_max_chars for each in lengths
    )
    mostly_short = short / max(1, len(lengths)) >= limits.min_short_fragment_share
    words = _ASCII_WORD.findall(text)
    capitalised = sum(word[0].isupper() for word in words) / max(1, len(words))
    flat = text.lower().replace("\n", " ")
    return {
        "separators": separator_rate >= limits.min_separators_per_1000,
        "short fragments": short >= limits.min_short_fragments and mostly_short,
        "little narrative": len(_SENTENCE_END.findall(text)) / thousands <= limits.max_sentence_ends_per_1000
        and separator_rate >= limits.min_separators_per_1000_without_narrative,
        "lexicon": sum(entry.lower() in flat for entry in set(limits.lexicon)) >= limits.min_lexicon_entries,
        "capitals": capitalised >= limits.min_capitalised_share and mostly_short,
        "alphabet bar": len(set(_SINGLE_LETTER.findall(flat))) >= limits.min_single_letters,
    }
