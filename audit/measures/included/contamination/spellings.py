"""How a benchmark's text was spelt before its makers tokenised it or marked it up."""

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


def as_on_the_web(text: str) -> str:
    plain = _MARKUP.sub(" ", text) if "[" in text or "<" in text or "#" in text else text
    is_tokenised = ("-" in plain and _BRACKETS.search(plain)) or _SET_APART.search(plain)
    return _SPLIT_WORDS.sub("", _BRACKETS.sub(" ", plain)) if is_tokenised else plain


def spellings(text: str) -> list[str]:
    """A page may hold a copy of the benchmark or the text that it was made from, so both are sought."""
    plain = as_on_the_web(text)
    return [text] if plain == text else [plain, text]
