"""What is measured about a corpus's size and origin."""

from typing import Annotated, TypedDict

from ccaudit.options.declaring import Option, PathLike, heading


@heading("What to measure")
class MetadataOptions(TypedDict, total=False):
    geoip: Annotated[PathLike | None, Option("FILE", "An MMDB file. Default: DB-IP Lite.")]
