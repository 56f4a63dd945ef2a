"""Options that several commands share."""

from typing import Annotated

from typer import Option

CorpusPath = Annotated[
    str,
    Option(
        "--corpus",
        metavar="PATH",
        help="A corpus folder, a file, a folder of files, a glob or an hf:// data set.",
    ),
]
Variant = Annotated[
    str | None,
    Option(
        metavar="NAME", help="noclean, noblocklist, en or study. Default: study if there is one, else en."
    ),
]
TextField = Annotated[
    str | None, Option(metavar="FIELD", help="The field that holds the text. Dots reach into nested ones.")
]
UrlField = Annotated[str | None, Option(metavar="FIELD", help="The field that holds the URL.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of text files that are not UTF-8, as cp1252.")
]
SkipBad = Annotated[
    bool, Option("--skip-bad", help="Go on past records that cannot be read, and count them.")
]
Blocklist = Annotated[
    str | None, Option(metavar="FILE", help="A blocklist, one entry a line. Default: the one C4 used.")
]
Seed = Annotated[int, Option(min=0, help="Seeds every sample.")]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="Worker processes. Default: all usable cores.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Work = Annotated[
    str | None,
    Option(
        metavar="DIR",
        help="Where partial results are kept; on a cluster, a shared place. Default: the cache.",
    ),
]
Offline = Annotated[bool, Option("--offline", help="Forbid all connections but loopback.")]
