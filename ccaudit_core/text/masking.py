"""Makes corpus text fit to publish: no e-mail address, phone number, IP address, password or query string.

It errs on the side of masking. It knowingly misses numbers spelt in words, and numbers of under seven digits.
Every pattern starts only where a run of its characters starts, or is bounded, so the time is linear.
"""

import re

EXCERPT_CHARACTERS = 200
LONGEST_VALUE = 500  # An address has at most 254 characters; spelling out its dots may double that.

# Soft hyphens, zero-width characters and direction marks can stand unseen inside a value.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_CREDENTIALS = re.compile(r"(?<=://)(?:[^\s/]+|[^\s/@:]{1,100}:(?!\d+/)\S{1,200})@")
_TAIL = re.compile(r"(?<!\S)(?P<head>[^\s?#;]*+)[?#;]\S+")
_URL_PATH = re.compile(r"((?:://|\bwww\.)[^\s/]{1,253})/\S+")
_PARAMETERS = re.compile(r"[?#;][^?#;=]*+=.*")

_DOT = r"(?:[.。．]| ?[\[({<] ?(?:dot|punkt|point|punto|\.) ?[\])}>] ?| dot |_dot_| \. )"
_AT = r"(?:[@＠﹫]|%(?:25)?40|&#0*64;|&#x0*40;|&commat;|_at_| ?[\[({<] ?(?:at|ät|arroba|@) ?[\])}>] ?| @ )"
_NAME_CHARACTER = r"[^\s@＠﹫/<>()\[\]{}“”\"]"
_LABEL = r"[^\W_](?:[\w\u0300-\u036f\u0900-\u0dff-]{0,62})"
_PROVIDER = r"(?:gmail|googlemail|hotmail|outlook|yahoo|icloud|aol|gmx|protonmail|yandex)\b"
_SPELT_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot )"
_EMAIL_ENDING = re.compile(
    rf"{_AT}(?:{_LABEL}(?:{_DOT}{_LABEL}){{1,8}}|\[[\w:.]{{2,50}}\])"
    # A bare "at" or a one-sided space is taken for an address only on further evidence.
    rf"|(?: at | ?@ ?)(?:{_PROVIDER}|{_LABEL}(?:\.{_LABEL}){{0,3}}{_SPELT_DOT}{_LABEL})"
    rf"(?:{_DOT}{_LABEL}){{0,8}}"
    rf"|(?: @|@ ){_LABEL}(?:\.{_LABEL}){{1,8}}",
    re.IGNORECASE,
)
# Read backwards from the ending, since looking for a name at every place would be slow.
_REVERSED_NAME = re.compile(
    rf"(?:\"[^\"]{{1,64}}\"|(?: ?[\])}}>] ?(?:tod|\.) ?[\[({{<] ?| tod | \. |{_NAME_CHARACTER})+)",
    re.IGNORECASE,
)

_IPV6 = re.compile(
    r"(?<![\w:])(?=[0-9a-f:]{0,9}\d)[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,7}(?:\.\d+){0,3}(?!\w)", re.I
)
_IPV4 = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_DIALLED_LETTERS = re.compile(r"\b(?:1[-. ])?8(?:00|33|44|55|66|77|88)[-.](?=[\d-]{0,6}[A-Z])[A-Z\d-]{7,14}")
_DASHES = "‐‑‒–—―−－ー-"
_DIGITS = re.compile(rf"[+＋]?[(（]?\d(?:[\s()（）./·•_{_DASHES}]{{0,3}}\d){{6,}}")
_YEAR, _DAY = r"(?:1[5-9]|20)\d\d", r"(?:[0-2]?\d|3[01])"
_TIME = (
    rf"(?>{_YEAR}[./-]{_DAY}[./-]{_DAY}|{_DAY}[./-]{_DAY}[./-]{_YEAR}"
    rf"|{_YEAR}(?: ?[/{_DASHES}] ?{_YEAR})?)"
)
_ORDINARY_FIGURE = re.compile(
    rf"\(?(?:{_TIME}(?:[\s.()/{_DASHES}]{{1,3}}{_TIME}){{0,30}}(?:\)?\.? {_DAY})?"
    r"|\d\.\d{6,7}|0\.\d+|[1-9]\d{0,2}(?:[\s.]?\d{3})?(?:[\s.]?000){2}|[1-9]\d?[\s.]\d{3}[\s.]000)"
)
_PHONE_CUE = re.compile(r"(?:tel|phone|fax|call|mobile|whatsapp)\w{0,6}\W{0,4}$", re.IGNORECASE)
_CUE_CHARACTERS = 20


def mask(text: str) -> str:
    """Any run of seven digits goes, unless it reads as years, a date or a round figure."""
    return _replace(text, "[e-mail]", "[number]", "[address]")


def without_private_values(text: str) -> str:
    """The text with a line break for each value: what to count words in, so that none is part of a value.

    The path of a URL counts as one.
    """
    plain = _replace(text, "\n", "\n", "\n")
    return _URL_PATH.sub(r"\1\n", plain) if "/" in plain else plain


def excerpt(text: str, max_characters: int = EXCERPT_CHARACTERS) -> str:
    """The opening of a text, masked, on one line. It is masked well past the cut, so no value is halved."""
    needed = window = max_characters + LONGEST_VALUE
    while True:
        window *= 2
        masked = " ".join(mask(" ".join(text[:window].split())).split())
        if window >= len(text) or len(masked) >= needed:
            return masked if len(masked) <= max_characters else masked[: max_characters - 1] + "…"


def _replace(text: str, email: str, number: str, address: str) -> str:
    text = _CREDENTIALS.sub("", _INVISIBLE.sub("", text))
    text = _replace_emails(_TAIL.sub(_without_query, text), email)
    text = _IPV6.sub(
        lambda found: address if "::" in found[0] or found[0].count(":") == 7 else found[0], text
    )
    text = _DIALLED_LETTERS.sub(number, text)
    text = _DIGITS.sub(lambda found: _unless_ordinary(found, number, address), text)
    return _IPV4.sub(address, text)


def _without_query(chunk: re.Match[str]) -> str:
    """A URL loses all from its first `?`; any other word only what looks like `?name=value`."""
    kept = _PARAMETERS.sub("", chunk[0])
    return (
        kept.partition("?")[0] if "://" in kept or re.search(r"www\.|\.[a-z]{2,6}/", chunk["head"]) else kept
    )


def _replace_emails(text: str, replacement: str) -> str:
    pieces, done = [], 0
    for ending in _EMAIL_ENDING.finditer(text):
        if name := _REVERSED_NAME.match(
            text[max(done, ending.start() - LONGEST_VALUE) : ending.start()][::-1]
        ):
            pieces += [text[done : ending.start() - name.end()], replacement]
            done = ending.end()
    return "".join([*pieces, text[done:]])


def _unless_ordinary(digits: re.Match[str], number: str, address: str) -> str:
    before = digits.string[max(0, digits.start() - _CUE_CHARACTERS) : digits.start()]
    if _ORDINARY_FIGURE.fullmatch(digits[0]) and not _PHONE_CUE.search(before):
        return digits[0]
    return address if _IPV4.fullmatch(digits[0]) else number
