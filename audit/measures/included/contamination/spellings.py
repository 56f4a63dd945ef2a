"""The ways in which a page may spell a benchmark's text."""

import re

_BRACKETS = re.compile(r"-[lr][rsc]b-", re.IGNORECASE)
_SET_APART = re.compile(r" (?:[.,?!;](?: |$)|['’][sdm]\b|n['’]t\b)", re.IGNORECASE)
_SPLIT_WORDS = re.compile(
    r" (?:(?=n['’]t\b)(?<=\w )|(?=not\b)(?<=\bcan )|(?=na\b)(?<=\bgon |\bwan )|(?=ta\b)(?<=\bgot )"
    r"|(?=me\b)(?<=\bgim |\blem ))",
    re.IGNORECASE,
)
# HellaSwag's section markers; GSM8K's calculator notes and last line.
_MARKUP = re.compile(r"\[(?:header|title|step|substeps)\]|<<[^<>]*>>|\n#### .*$")
_THREE_DIGITS = re.compile(r"\d\d\d")
_GROUPED = re.compile(r"\d(?<![\d.,]\d)\d{0,2}(?:(?:,\\!|\{,\}|\\,|[,' \xa0\u2009\u202f])\d{3})+(?!\d)")
_UNGROUPED = re.compile(r"[1-9](?<![\w.,].)\d{3,11}(?<!\b(?:1[5-9]|20)\d\d)\b")  # Less what may be a year.


def as_on_the_web(text: str) -> str:
    plain = _MARKUP.sub(" ", text) if "[" in text or "<" in text or "#" in text else text
    is_tokenised = ("-" in plain and _BRACKETS.search(plain)) or _SET_APART.search(plain)
    return _SPLIT_WORDS.sub("", _BRACKETS.sub(" ", plain)) if is_tokenised else plain


def spellings(text: str) -> list[str]:
    """A page may hold a copy of the benchmark or the text that it was made from, so both are sought.

    So are its numbers with and without thousands separators. The plain form is first.
    """
    plain = joined = grouped = as_on_the_web(text)
    if _THREE_DIGITS.search(plain):  # Few texts have them, and one search is quicker than two.
        joined = _GROUPED.sub(lambda number: re.sub(r"\D", "", number[0]), plain)
        grouped = _UNGROUPED.sub(lambda number: f"{int(number[0]):,}", plain)
    return list(dict.fromkeys((plain, joined, grouped, text)))
