"""Cheap rules that reject a hit before its page is fetched. Every rule that fires is recorded."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ccaudit_collect.pages.verdict import Span
from ccaudit_collect.study.model import DirectorySettings, Study, TriageSettings
from ccaudit_collect.study.thresholds import directory_thresholds
from ccaudit_core.filters.study import BOILERPLATE_SIGNATURE, DIRECTORY_PAGE, URL_DENYLIST
from ccaudit_core.text.urls import site_of
from ccaudit_core.text.user_patterns import prefilter_for, user_pattern

_REASON_OF_KIND = {
    "signature": BOILERPLATE_SIGNATURE,
    "directory": DIRECTORY_PAGE,
    "url": URL_DENYLIST,
    "host": URL_DENYLIST,
}
_SCHEME_AND_HOST = re.compile(r"^(?:\w+:)?//[^/?#]*")
_SCRIPT_ENDING = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|cfm)(?=[/?#]|$)", re.IGNORECASE)
OCCURRENCES_ALL_TRIED = 200
_PIECE_END = re.compile(r"[|•»›·]|[.!?](?=\s|$)")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_CLAUSE_WORDS = frozenset(("is", "isn't", "isn’t", "was", "were", "has", "had", "not"))
# A notice is written in sentences, but it speaks of the site or tells the reader what to press.
_NOTICE = re.compile(
    r"\b(?:(?:this|our) (?:(?:web ?)?site|profile|mode|privacy|cookies?)|uses? cookies|click)", re.IGNORECASE
)
MIN_OTHER_WORDS = 3
_REACH = 200
_SEPARATOR = re.compile(r"[,;|/•»›\n]")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)")
_SINGLE_LETTER = re.compile(r"(?<![\w'’])[A-Za-z](?![\w'’])")  # Not the s of "it's".
_ASCII_WORD = re.compile(r"\b[A-Za-z]+\b")


class TriageVerdict(NamedTuple):
    rules: list[str]
    """As `signature:add to cart` and `directory`."""
    span: Span
    decided_by: Sequence[str] = ()


class DirectoryValues(NamedTuple):
    separators_per_1000: float
    short_fragments: int
    short_fragment_share: float
    sentence_ends_per_1000: float
    lexicon_entries: int
    capitalised_share: float
    single_letters: int


class Triage:
    def __init__(self, study: Study) -> None:
        self._settings = study.triage
        self._limits = limits = vars(study.triage.directory)
        thresholds = list(directory_thresholds(study))
        self._stricter, self._looser = (
            {
                each.key: limits | {each.name: moved}
                for each in thresholds
                if (moved := getattr(each, direction)) is not None
            }
            for direction in ("stricter", "looser")
        )

    def judge(self, text: str, spans: Iterable[Span], by_url: Sequence[str] = ()) -> TriageVerdict:
        """A hit survives if any occurrence does. If none does, the rules recorded are those of the first."""
        first, survivor = None, None
        fatal_steps, saving_steps = set(self._stricter), set()
        for span in _thinned(spans, self._settings.window_chars):
            window = self._window(text, span)
            signatures = self._signatures(window)
            if first and signatures:
                continue
            values = directory_values(window, self._settings.directory)
            is_directory = _is_directory(values, self._limits)
            first = first or TriageVerdict([*signatures, *["directory"] * is_directory, *by_url], span)
            if signatures:
                continue
            if is_directory:
                saving_steps |= {key for key, each in self._looser.items() if not _is_directory(values, each)}
                continue
            survivor = survivor or span
            fatal_steps = {key for key in fatal_steps if _is_directory(values, self._stricter[key])}
            if by_url or not fatal_steps:
                break
        assert first
        if survivor:
            return TriageVerdict([*by_url], survivor, [] if by_url else sorted(fatal_steps))
        return first._replace(decided_by=[] if by_url else sorted(saving_steps))

    def _window(self, text: str, span: Span) -> str:
        margin = self._settings.window_chars
        lines = text[max(0, span[0] - margin) : span[1] + margin].splitlines()
        return "\n".join(" ".join(words) for line in lines if (words := line.split()))

    def _signatures(self, window: str) -> list[str]:
        patterns, flat = self._settings.signatures, window.replace("\n", " ")
        possible = prefilter_for(patterns.values()).possible(flat.encode())
        return [
            f"signature:{name}"
            for number, (name, pattern) in enumerate(patterns.items())
            if number in possible
            and not all(is_running_prose(window, *span) for span in user_pattern(pattern).spans(flat))
        ]


def _thinned(spans: Iterable[Span], gap: int) -> Iterator[Span]:
    """A page stuffed with a term would take minutes, so later occurrences are tried one to a window."""
    last = 0
    for number, span in enumerate(spans):
        if number < OCCURRENCES_ALL_TRIED or span[0] - last >= gap:
            last = span[0]
            yield span


def url_rules(url: str, settings: TriageSettings) -> list[str]:
    path = _SCHEME_AND_HOST.sub("", url)
    return [
        *_matching("url", settings.url_denylist, {path, _SCRIPT_ENDING.sub("", path)}),
        *_matching("host", settings.host_denylist, [site_of(url) or ""]),
    ]


def reasons_of(rules: Iterable[str]) -> set[str]:
    """The ledger's codes for some fired rules."""
    return {_REASON_OF_KIND[rule.partition(":")[0]] for rule in rules}


def _matching(kind: str, patterns: Mapping[str, str], texts: Collection[str]) -> list[str]:
    return [
        f"{kind}:{name}"
        for name, pattern in patterns.items()
        if any(map(user_pattern(pattern).occurs, texts))
    ]


def _is_directory(values: DirectoryValues, limits: Mapping[str, float]) -> bool:
    return sum(directory_signs(values, limits).values()) >= limits["min_score"]


def is_running_prose(text: str, start: int, end: int) -> bool:
    """Whether a phrase stands within a sentence. Its own line is all that is looked at."""
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : end + _REACH].partition("\n")[0]
    if _NOTICE.search(before + text[start:end] + after):
        return False
    before, after = _PIECE_END.split(before)[-1], _PIECE_END.split(after)[0]
    others = _WORD.findall(f"{before} {after}")
    if len(others) < MIN_OTHER_WORDS:
        return False
    if not _CLAUSE_WORDS.isdisjoint(word.lower() for word in others):
        return True  # Also a headline in which every word has a capital.
    # A capital in the middle of a line starts a new entry of a menu.
    reads_on = text[start].islower() or (not before.strip() and others[0].islower())
    return reads_on and 2 * sum(word.islower() for word in others) > len(others)


def directory_values(text: str, settings: DirectorySettings) -> DirectoryValues:
    pieces, thousands = _SEPARATOR.split(text), max(1, len(text)) / 1000
    lengths = [length for piece in pieces if (length := len(piece.strip()))]
    shortest, longest = settings.short_fragment_min_chars, settings.short_fragment_max_chars
    short = sum(shortest <= each <= longest for each in lengths)
    words, flat = _ASCII_WORD.findall(text), text.lower().replace("\n", " ")
    return DirectoryValues(
        separators_per_1000=(len(pieces) - 1) / thousands,
        short_fragments=short,
        short_fragment_share=short / max(1, len(lengths)),
        sentence_ends_per_1000=len(_SENTENCE_END.findall(text)) / thousands,
        lexicon_entries=sum(entry.lower() in flat for entry in set(settings.lexicon)),
        capitalised_share=sum(word[0].isupper() for word in words) / max(1, len(words)),
        single_letters=len(set(_SINGLE_LETTER.findall(flat))),
    )


def directory_signs(values: DirectoryValues, limits: Mapping[str, float]) -> dict[str, bool]:
    """Six signs of an index page, worth a point each. `limits` has the keys of `DirectorySettings`."""
    mostly_short = values.short_fragment_share >= limits["min_short_fragment_share"]
    return {
        "separators": values.separators_per_1000 >= limits["min_separators_per_1000"],
        "short fragments": values.short_fragments >= limits["min_short_fragments"] and mostly_short,
        "little narrative": values.sentence_ends_per_1000 <= limits["max_sentence_ends_per_1000"]
        and values.separators_per_1000 >= limits["min_separators_per_1000_without_narrative"],
        "lexicon": values.lexicon_entries >= limits["min_lexicon_entries"],
        "capitals": values.capitalised_share >= limits["min_capitalised_share"] and mostly_short,
        "alphabet bar": values.single_letters >= limits["min_single_letters"],
    }
