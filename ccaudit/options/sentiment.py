"""Which terms are followed, and how the words near them are scored."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading


@heading("What to measure")
class TermOption(TypedDict, total=False):
    terms: Annotated[Sequence[str], Option("WORD", "Add a term to the sentiment section.", flag="--term")]


@heading("What to measure")
class SentimentOptions(TermOption, total=False):
    lexicons: Annotated[
        Sequence[PathLike], Option("FILE", "Add a sentiment lexicon: word, score.", flag="--lexicon")
    ]
