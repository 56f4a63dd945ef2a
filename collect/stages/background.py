"""Counts the background sample by language and length, from which a year's English tokens are estimated."""

from collections.abc import Iterable

from ccaudit_collect.plan.job import Row
from ccaudit_collect.study.model import Study

BACKGROUND_COUNTS = tuple(
    f"background_{language}{unit}{length}"
    for language in ("", "english_")
    for unit in ("docs", "tokens")
    for length in ("", "_minlen")
)


def count_background(scanned: Iterable[Row], study: Study) -> Row:
    from threadpoolctl import threadpool_limits

    from ccaudit_collect.pages.language import language_of

    counts, settings = dict.fromkeys(BACKGROUND_COUNTS, 0), study.pages.language
    with threadpool_limits(1):  # py3langid would otherwise keep every core spinning.
        for page in (page for page in scanned if page["background"]):
            is_english = language_of(page["text"], settings) == settings.code
            for language in ("", "english_") if is_english else ("",):
                for length in ("", "_minlen") if len(page["text"]) >= study.scan.min_chars else ("",):
                    counts[f"background_{language}docs{length}"] += 1
                    counts[f"background_{language}tokens{length}"] += page["tokens"]
    return counts
