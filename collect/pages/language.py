"""The study's test of language."""

import py3langid

from ccaudit_collect.study.page_settings import LanguageSettings


def language_of(text: str, settings: LanguageSettings) -> str:
    """A code such as `en`, from the opening of the text."""
    return str(py3langid.classify(text[: settings.max_chars])[0])
