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
CorpusFolder = Annotated[str, Option("--corpus", metavar="DIR", help="A folder that build or collect wrote.")]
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
    str | None,
    Option(
        metavar="NAME",
        help="The corpus's encoding, as cp1252. Other files state their own, as list.txt@cp1252.",
    ),
]
SkipBad = Annotated[
    bool, Option("--skip-bad", help="Go on past records that cannot be read, and count them.")
]
Blocklist = Annotated[
    str | None, Option(metavar="FILE", help="A blocklist, one entry a line. Default: the one C4 used.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="Seeds every sample.")]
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
Group = Annotated[str | None, Option(metavar="NAME", help="One term group of a collected corpus.")]
Excluded = Annotated[
    str | None, Option(metavar="PATH", help="The text that was removed from a corpus built elsewhere.")
]
Rules = Annotated[
    str,
    Option(
        metavar="paper|released",
        help="C4's rules as Dodge et al. (2021) summarise them, or as C4's code ran.",
    ),
]
SentimentTerms = Annotated[
    list[str] | None, Option(metavar="WORD", help="Add a term to the sentiment section. Repeatable.")
]
Sample = Annotated[int, Option(min=1, metavar="N", help="The most documents that a sampled measure takes.")]
Templates = Annotated[str | None, Option(metavar="DIR", help="Templates that replace ours.")]
ClusterDatasheet = Annotated[str, Option(metavar="DIR", help="The datasheet that made the clusters.")]
Source = Annotated[
    str | None,
    Option(metavar="URL_OR_DIR", help="The crawls' folder, URL or s3:// address. Default: Common Crawl."),
]
