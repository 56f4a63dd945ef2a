"""Each reason code in words. The codes are stable, since users group by them; the words may change."""

DESCRIPTIONS = {
    # C4's rules
    "language": "not English (langdetect)",
    "too_long": "page too long",
    "duplicate_url": "repeated URL",
    "lorem_ipsum": "lorem ipsum",
    "curly_bracket": "curly bracket",
    "too_few_sentences": "too few sentences",
    "repeated_lines": "too few sentences once repeated lines are removed",
    "language_after_cleaning": "not English after cleaning",
    "blocklist": "blocklist",
    # Text given with --excluded
    "excluded": "excluded by the corpus's makers",
}


def describe(code: str) -> str:
    """A short phrase that can head a row of a table."""
    return DESCRIPTIONS.get(code, code.replace("_", " "))
