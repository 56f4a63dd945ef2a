"""Which terms are followed, and how the words near them are scored."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading


@heading("What to measure")
class TermOption(TypedDict, total=False):
    terms: Annotated[
        Sequence[str],
        Option(
            "WORD",
            "Follow a word or phrase: the sentiment near it and, in a dated corpus, "
            "its use over time. terror* takes any ending.",
            flag="--term",
        ),
    ]


@heading("What to measure")
class SentimentOptions(TermOption, total=False):
    lexicons: Annotated[
        Sequence[PathLike],
        Option(
            "FILE",
            "Add a sentiment lexicon: word and score, or Warriner's or NRC-VAD.",
            flag="--lexicon",
        ),
    ]
