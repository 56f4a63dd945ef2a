"""C4's line rules, in the order of its code. They also find the two faults that drop a whole page."""

import re
from typing import NamedTuple

from ccaudit_core.filters.c4.rules import RuleSet

_CITATION = re.compile(r"\[\d*\]|\[edit\]|\[citation needed\]")
_PLACEHOLDER = "lorem ipsum"


class CleanedPage(NamedTuple):
    lines: list[str]
    lorem_ipsum: bool
    curly_bracket: bool


def clean_page(text: str, rules: RuleSet) -> CleanedPage:
    kept = []
    lorem_ipsum = rules.lorem_ipsum_in_any_line and _PLACEHOLDER in text.lower()
    curly_bracket = False
    lines = _sentence_like_lines(text, rules)
    # Most pages hold none of these, which one search of the whole page shows.
    page = "\n".join(lines).lower()
    if not any(map(page.__contains__, (_PLACEHOLDER, "javascript", "{", *rules.policy_phrases))):
        return CleanedPage(lines, lorem_ipsum, False)
    for line in lines:
        lowered = line.lower()
        lorem_ipsum = lorem_ipsum or _PLACEHOLDER in lowered
        if rules.drop_javascript_lines and "javascript" in lowered:
            continue
        curly_bracket = curly_bracket or "{" in line
        if not any(map(lowered.__contains__, rules.policy_phrases)):
            kept.append(line)
    return CleanedPage(kept, lorem_ipsum, curly_bracket)


def dropped_lines(text: str, rules: RuleSet) -> list[str]:
    """As they stand in the page. Each line is judged by itself."""
    return [line for line in text.splitlines() if line.strip() and not clean_page(line, rules).lines]


def _sentence_like_lines(text: str, rules: RuleSet) -> list[str]:
    lines = list(map(str.strip, text.splitlines()))
    if (limit := rules.max_word_characters) is not None:
        lines = [line for line in lines if len(line) <= limit or max(map(len, line.split())) <= limit]
    if rules.delete_citations and "[" in text:
        lines = [_CITATION.sub("", line) if "[" in line else line for line in lines]
    marks, words = rules.end_marks, rules.min_words_per_line
    return [
        line
        for line in lines
        if line.endswith(marks) and not line.endswith("...") and len(line.split(maxsplit=words)) >= words
    ]
