"""What is measured about a corpus's size and origin."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading


@heading("What to measure")
class ByOption(TypedDict, total=False):
    by: Annotated[
        Sequence[str], Option("FIELD", "Break the corpus down by this field, as dump, language or year.")
    ]


@heading("What to measure")
class MetadataOptions(ByOption, total=False):
    geoip: Annotated[
        PathLike | None,
        Option("FILE", "The countries of IP addresses, as an MMDB file. Default: DB-IP Lite."),
    ]
    tokenizer: Annotated[
        PathLike | None,
        Option("NAME_OR_FILE", "Also count a model's tokens: its name on the Hub, or its tokenizer.json."),
    ]
    domain_lists: Annotated[
        Sequence[str],
        Option(
            "NAME=FILE", "The share of the text on a list of domains, paths or URLs.", flag="--domain-list"
        ),
    ]
