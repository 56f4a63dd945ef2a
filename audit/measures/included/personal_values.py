"""What counts as an e-mail address, a phone number or an IP address.

These patterns aim to be right when they fire, so that counts mean something. Masking has wider ones.
"""

import re
from functools import cache

from ccaudit_core.text.documents import Documents
from ccaudit_core.text.patterns import Match, Pattern, PatternSet

KINDS = ("email", "phone", "ip")

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_PHONE_START, _PHONE_END = r"(?<![\w/=#$+])(?<!\d[-.,])", r"(?![\w/]|[-.,]\d)"
_PHONE_FORMS = (
    r"\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){7,12}",  # International.
    r"(?:1[ .-]?)?(?:\([2-9]\d\d\)[ -]?|[2-9]\d\d[ .-])[2-9]\d\d[ .-]\d{4}",  # North American.
    r"(?<!\d )(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ -])(?:\d{3,4}[ -]?\d{3,4})",  # After a trunk prefix.
    r"(?<!\d )0[1-9](?: \d\d){4}|0[1-9](?:\.\d\d){4}",  # French.
)
PATTERNS = (
    Pattern(
        "email",
        r"(?a)(?<![\w.%+-])[\w.%+-]{1,64}@(?:[A-Za-z\d][A-Za-z\d-]{0,39}\.){1,4}[A-Za-z]{2,18}(?![\w@-])",
        r"@[a-z0-9]",
    ),
    Pattern(
        "phone",
        rf"(?a){_PHONE_START}(?:{'|'.join(_PHONE_FORMS)}){_PHONE_END}",
        r"[0-9]([ .()-]{0,2}[0-9]){7}",
    ),
    Pattern(
        "ip",
        rf"(?a)(?<![\w.-]){_OCTET}(?:\.{_OCTET}){{3}}(?!\w|[.-]\d)",
        r"[0-9]\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]",
    ),
)
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|css|js)$", re.IGNORECASE)
_FEWEST_PHONE_DIGITS = 9


@cache
def _pattern_set() -> PatternSet:
    return PatternSet(PATTERNS)


def personal_values(documents: Documents) -> list[Match]:
    """Each match's `pattern` is one of `KINDS`."""
    return [
        match
        for match in _pattern_set().search(documents)
        if _is_plausible(match.pattern, documents.text[match.document][match.start : match.end])
    ]


def _is_plausible(kind: str, value: str) -> bool:
    if kind == "email":
        return not _FILE_NAME.search(value)  # As logo@2x.png.
    if kind == "phone":
        return sum(map(str.isdigit, value)) >= _FEWEST_PHONE_DIGITS
    # Section and version numbers, as 3.1.2.4, have small parts; nearly every real address has a large one.
    return max(map(int, value.split("."))) > 31 and not value.startswith("0.")
