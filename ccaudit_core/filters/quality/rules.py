"""Each rule holds one measured value of a page against one limit."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from ccaudit_core.filters.study import FINEWEB_QUALITY, GOPHER_QUALITY, GOPHER_REPETITION


class LimitRule(NamedTuple):
    reason: str
    detail: str
    """What is recorded of a page that fails. For the rules below, DataTrove's own word."""
    key: str
    """The name of its limit. For the rules below, DataTrove's own where it has one."""
    measure: str
    bound: Literal["min", "max"]
    label: str

    def passes(self, value: float, limit: float) -> bool:
        return value >= limit if self.bound == "min" else value <= limit


SHORT_LINE_LENGTH = 30
TOP_NGRAM_LIMITS = {2: 0.2, 3: 0.18, 4: 0.16}
REPEATED_NGRAM_LIMITS = {5: 0.15, 6: 0.14, 7: 0.13, 8: 0.12, 9: 0.11, 10: 0.1}

# Each row: detail, key, measure, bound, label and DataTrove's default, in DataTrove's order.
_Row = tuple[str, str, str, Literal["min", "max"], str, float]
# fmt: off
_TABLE: dict[str, list[_Row]] = {
    GOPHER_REPETITION: [
        ("dup_para_frac", "dup_para_frac", "repeated_paragraphs", "max",
         "Share of paragraphs that are repeats", 0.3),
        ("dup_para_char_frac", "dup_para_char_frac", "repeated_paragraph_text", "max",
         "Share of text in repeated paragraphs", 0.2),
        ("dup_line_frac", "dup_line_frac", "repeated_lines", "max", "Share of lines that are repeats", 0.3),
        ("dup_line_char_frac", "dup_line_char_frac", "repeated_line_text", "max",
         "Share of text in repeated lines, by Gopher", 0.2),
        *((f"top_{n}_gram", f"top_{n}_gram", f"commonest_{n}_words", "max",
           f"Share of text in the commonest run of {n} words", limit)
          for n, limit in TOP_NGRAM_LIMITS.items()),
        *((f"duplicated_{n}_n_grams", f"duplicated_{n}_n_grams", f"repeated_{n}_words", "max",
           f"Share of text in repeated runs of {n} words", limit)
          for n, limit in REPEATED_NGRAM_LIMITS.items()),
    ],
    GOPHER_QUALITY: [
        ("gopher_short_doc", "min_doc_words", "words", "min", "Words", 50),
        ("gopher_long_doc", "max_doc_words", "words", "max", "Words", 100_000),
        ("gopher_below_avg_threshold", "min_avg_word_length", "word_length", "min", "Mean word length", 3.0),
        ("gopher_above_avg_threshold", "max_avg_word_length", "word_length", "max", "Mean word length", 10.0),
        ("gopher_too_many_hashes", "max_symbol_word_ratio", "hashes", "max", "Hash signs per word", 0.1),
        ("gopher_too_many_ellipsis", "max_symbol_word_ratio", "ellipses", "max", "Ellipses per word", 0.1),
        ("gopher_too_many_bullets", "max_bullet_lines_ratio", "bullet_lines", "max",
         "Share of lines that start with a bullet", 0.9),
        ("gopher_too_many_end_ellipsis", "max_ellipsis_lines_ratio", "ellipsis_lines", "max",
         "Share of lines that end in an ellipsis", 0.3),
        ("gopher_below_alpha_threshold", "max_non_alpha_words_ratio", "alphabetic_words", "min",
         "Share of words and marks that hold a letter", 0.8),
        ("gopher_enough_stop_words", "min_stop_words", "stop_words", "min", "Different stop words", 2),
    ],
    FINEWEB_QUALITY: [
        ("line_punct_ratio", "line_punct_thr", "punctuated_lines", "min",
         "Share of lines that end in punctuation", 0.12),
        ("short_line_ratio", "short_line_thr", "short_lines", "max", "Share of lines that are short", 0.67),
        ("char_dup_ratio", "char_duplicates_ratio", "repeated_characters", "max",
         "Share of text in repeated lines, by FineWeb", 0.01),
        ("list_ratio", "new_line_ratio", "line_breaks", "max", "Line breaks per word", 0.3),
    ],
}
# fmt: on
QUALITY_RULES = tuple(LimitRule(reason, *row[:-1]) for reason, rows in _TABLE.items() for row in rows)
DEFAULT_LIMITS = {row[1]: row[-1] for rows in _TABLE.values() for row in rows}


def failed_rules(
    values: Mapping[str, float], limits: Mapping[str, float], rules: Iterable[LimitRule] = QUALITY_RULES
) -> list[LimitRule]:
    return [rule for rule in rules if not rule.passes(values[rule.measure], limits[rule.key])]


def failures(values: Mapping[str, float], limits: Mapping[str, float] = DEFAULT_LIMITS) -> dict[str, str]:
    """For each filter that rejects the page, DataTrove's word for the first of its rules that does."""
    found: dict[str, str] = {}
    for rule in failed_rules(values, limits):
        found.setdefault(rule.reason, rule.detail)
    return found
