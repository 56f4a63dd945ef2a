"""How a corpus is read."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, heading
from ccaudit.options.fields import FieldOptions


@heading("Reading the corpus")
class ReadingOptions(FieldOptions, total=False):
    where: Annotated[
        Sequence[str],
        Option("CONDITION", "Read only the documents that meet this, as 'score >= 3 and language = en,de'."),
    ]
    text_field: Annotated[
        str | None, Option("FIELD", "The field that holds the text. Dots reach into nested ones.")
    ]
    url_field: Annotated[str | None, Option("FIELD", "The field that holds the URL.")]
    date_field: Annotated[
        str | None,
        Option("FIELD", "The field that holds the date of capture, or whatever date should stand for it."),
    ]
    id_field: Annotated[str | None, Option("FIELD", "The field that holds the corpus's own id.")]
    source_field: Annotated[
        str | None,
        Option("FIELD", "The field that says which documents belong together, as chunks of one book do."),
    ]
    encoding: Annotated[
        str | None,
        Option("NAME", "The corpus's encoding, as cp1252. Other files state their own, as list.txt@cp1252."),
    ]
    skip_bad: Annotated[bool, Option(None, "Go on past records that cannot be read, and count them.")]


@heading("Reading the corpus")
class VariantOption(TypedDict, total=False):
    variant: Annotated[
        str | None,
        Option(
            "NAME",
            "For a corpus folder: noclean (its English pages), noblocklist (cleaned), en (cleaned, and past "
            "the blocklist) or study. Default: study if there is one, else en.",
        ),
    ]


@heading("Reading the corpus")
class GroupOption(TypedDict, total=False):
    group: Annotated[
        str | None,
        Option(
            "NAME", "For a collected corpus: only the pages of one of the study's groups of terms, as adhd."
        ),
    ]
