"""What counts as an e-mail address, a phone number or an IP address.

These patterns aim to be right when they fire, so that counts mean something. Masking has wider ones.
"""

import re
from collections.abc import Iterator
from functools import cache

from ccaudit_core.text.documents import Documents, per_text
from ccaudit_core.text.patterns import Match, Pattern, PatternSet
from ccaudit_core.text.urls import NO_SUFFIX, suffix_of

KINDS = EMAIL, PHONE, IP = ("email", "phone", "ip")
_ANNOUNCED_PHONE = "announced phone"
Span = tuple[int, int]

_SPACES, _DASHES = " \xa0\u2007\u2009\u202f", "\\-\u2010\u2011\u2012\u2013\u2014\u2212\uff0d"
_SPACE, _GAP, _GAP_OR_DOT = f"[{_SPACES}]", f"[{_SPACES}{_DASHES}]", f"[{_SPACES}{_DASHES}.]"
# A phone number is no part of a longer figure, a path or an id, though it may follow another after a slash.
_PHONE_START = rf"(?:(?<![\w/=#$+])(?<!\w[{_DASHES}])(?<!\d[.,])|(?<=\d{{3}}{_GAP_OR_DOT}\d{{4}}/))"
_PHONE_END = rf"(?:(?=x\d|ext|/[\d (])|(?![\w/]|[.,]\d|[{_DASHES}][0-9a-fA-F]{{2}}|[{_DASHES}]\d))"
_PHONE_FORMS = (
    # International.
    rf"\+[1-9]\d{{0,2}}(?:{_GAP_OR_DOT}?\(\d{{1,4}}\))?(?:{_GAP_OR_DOT}?\d){{7,12}}",
    # North American.
    rf"(?:1{_GAP_OR_DOT}?)?(?:\([2-9]\d\d\){_GAP}?|[2-9]\d\d{_GAP_OR_DOT})[2-9]\d\d{_GAP_OR_DOT}\d{{4}}",
    # After a trunk prefix.
    rf"(?<!\d{_SPACE})(?:\(0[1-9]\d{{0,3}}\){_SPACE}?|0[1-9]\d{{0,3}}{_GAP})\d{{3,4}}{_GAP}?\d{{3,4}}",
    # French.
    rf"(?<!\d{_SPACE})0[1-9](?:{_SPACE}\d\d){{4}}|0[1-9](?:\.\d\d){{4}}",
)
_PHONE_WORDS = (
    r"(?<![a-z])(?:t[eé]l|t[eé]l[eé](?:ph|f)on[eo]?|phone|fax|call|mobile|whatsapp)"
    r"|[电電][话話]|手[机機]|传真"
)
_DIGITS_CLUE = r"[0-9]([ .()/\x80-\xff-]{0,5}[0-9]){7}"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_AT = r"(?:@| ?[\[(]at[\])] ?)"
PATTERNS = (
    Pattern(
        EMAIL,
        rf"(?a)(?<![\w.%+-])(?<!//)[\w.%+-]{{1,64}}{_AT}(?:[A-Za-z\d][A-Za-z\d-]{{0,39}}\.){{1,4}}[A-Za-z]{{2,18}}"
        r"(?![\w@-])",
        r"@[a-z0-9]|[\[(]at[\])]",
    ),
    Pattern(PHONE, rf"(?a){_PHONE_START}(?:{'|'.join(_PHONE_FORMS)}){_PHONE_END}", _DIGITS_CLUE),
    # After a word such as "Tel", digits in any grouping are a phone number.
    Pattern(
        _ANNOUNCED_PHONE,
        rf"(?ai)(?:{_PHONE_WORDS})[\s{_SPACES}.:：{_DASHES}]{{0,4}}\+? ?\(?\d"
        rf"(?:[{_SPACES}{_DASHES}.()]{{0,3}}\d){{8,14}}(?![\d:])",
        _DIGITS_CLUE,
    ),
    Pattern(
        IP,
        rf"(?a)(?<![\w.-]){_OCTET}(?:\.{_OCTET}){{3}}(?!\w|[.-]\d)",
        r"[0-9]\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]",
    ),
)
_FEWEST_PHONE_DIGITS = 9
_NUMBER_START = re.compile(r"[+(\d]")
_DOMAIN = re.compile(rf"(?P<user>.*){_AT}(?P<domain>.*)")
_RESERVED_ENDINGS = ("example", "invalid", "test")  # RFC 2606. The list of public suffixes lacks them.
_GLUED_ENDING = re.compile(r"(?:com|org|net|edu|gov)(?=[A-Z][a-z])")
_VERSIONED = re.compile(r"\d+\.\d+|\dx\.")  # As left-pad@1.3.0 and logo@2x.png.
_REMOTE_PATH = re.compile(r":[\w.~-]*/")  # As in user@host.org:team/repo.
_BEFORE_A_VERSION = re.compile(r"(?i)(?:\b(?:version|ver|v|build|firmware|release)\W{0,2}|[a-z]/|==)\Z")
_CONTEXT_CHARACTERS = 40


@cache
def _pattern_set() -> PatternSet:
    return PatternSet(PATTERNS)


def personal_values(documents: Documents) -> list[Match]:
    """Each match's `pattern` is one of `KINDS`."""
    return [Match(row, *value) for row, values in enumerate(_values(documents)) for value in values]


@per_text
def _values(documents: Documents) -> Iterator[list[tuple[str, int, int]]]:
    found: list[list[tuple[str, int, int]]] = [[] for _ in documents.text]
    for row, pattern, start, end in _pattern_set().search(documents):
        kind, check = _CHECKS[pattern]
        span = check(documents.text[row], start, end)
        # A number can be both announced and of a known form.
        if span and not (
            pattern == _ANNOUNCED_PHONE and any(first < end and start < last for _, first, last in found[row])
        ):
            found[row].append((kind, *span))
    return iter(found)


def _email(text: str, start: int, end: int) -> Span | None:
    """The address ends at its last real top-level domain, since the next sentence may follow unspaced."""
    parts = _DOMAIN.fullmatch(text, start, end)
    assert parts is not None
    if parts["user"] == "git" or _VERSIONED.match(parts["domain"]):
        return None
    if _REMOTE_PATH.match(text, end, end + _CONTEXT_CHARACTERS):
        return None
    labels = parts["domain"].split(".")
    if glued := _GLUED_ENDING.match(labels[-1]):
        labels[-1] = glued[0]
    while len(labels) > 1:
        domain = ".".join(labels)
        if labels[-1].lower() in _RESERVED_ENDINGS or suffix_of(domain.lower()) != NO_SUFFIX:
            return start, parts.start("domain") + len(domain)
        labels.pop()
    return None


def _phone(text: str, start: int, end: int) -> Span | None:
    number = _NUMBER_START.search(text, start, end)
    assert number is not None
    return (number.start(), end) if sum(map(str.isdigit, text[start:end])) >= _FEWEST_PHONE_DIGITS else None


def _ip_address(text: str, start: int, end: int) -> Span | None:
    parts = [int(part) for part in text[start:end].split(".")]
    # Section and version numbers, as 3.1.2.4, have small parts; nearly every real address has a large one.
    if max(parts) <= 31 or parts[0] == 0:
        return None
    return (
        None if _BEFORE_A_VERSION.search(text, max(0, start - _CONTEXT_CHARACTERS), start) else (start, end)
    )


_CHECKS = {
    EMAIL: (EMAIL, _email),
    PHONE: (PHONE, _phone),
    _ANNOUNCED_PHONE: (PHONE, _phone),
    IP: (IP, _ip_address),
}
