"""What `ccaudit resources --check` asks of Common Crawl: each kind of read that a collection makes, once."""

from ccaudit_collect.crawl.failures import BadReply
from ccaudit_collect.crawl.index import index_file, inflate_block, parse_cluster, parse_line
from ccaudit_collect.crawl.listing import wet_listing
from ccaudit_collect.crawl.source import source_at
from ccaudit_collect.study.reading import load_study
from ccaudit_core.errors import Unavailable
from ccaudit_core.files.storage import PathLike
from ccaudit_core.net.checks import LONGEST_PAUSE_SECONDS, TIMEOUT_SECONDS, Question
from ccaudit_core.readers.warc import read_warc

CRAWL = "CC-MAIN-2024-18"
_FIRST_LINES_BYTES = 4000
_ONCE = {"attempts": 1, "timeout_seconds": TIMEOUT_SECONDS, "max_retry_after_seconds": LONGEST_PAUSE_SECONDS}


def crawl_question(location: PathLike | None, offline: bool) -> Question:
    source = source_at(location, load_study(None).requests.model_copy(update=_ONCE), offline=offline)

    def first_block(lines: bytes) -> tuple[str, int, int]:
        if b"\n" not in lines:
            raise BadReply("it has no whole line")
        return next(parse_cluster([lines[: lines.index(b"\n") + 1]]))[1]

    def ask() -> str:
        with source.open() as reader:
            reader.size(wet_listing(CRAWL))
            length = min(_FIRST_LINES_BYTES, reader.size(index_file(CRAWL)) or _FIRST_LINES_BYTES)
            shard, offset, length = reader.part(index_file(CRAWL), 0, length, first_block)
            block = reader.part(index_file(CRAWL, shard), offset, length, inflate_block)
            line = next(filter(None, map(parse_line, block.split(b"\n"))), None)
            if line is None:
                raise Unavailable("no line of the first index block can be read")
            reader.part(
                line.filename, line.offset, line.length, lambda data: next(read_warc([data], "record"))
            )
        return f"a record of {CRAWL} was found in the index and fetched"

    return Question("Common Crawl", source.location, ask)
