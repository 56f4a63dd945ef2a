"""`ccaudit.rebuild`."""

from typing import Unpack

from ccaudit.arguments import execution, takes_options
from ccaudit.options.collecting import RebuildOptions
from ccaudit_collect.crawl.source import source_at
from ccaudit_collect.rebuild.pointer_file import read_pointers
from ccaudit_collect.rebuild.run import Rebuilt, rebuild_corpus
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.ledger.writing import require_free_or_ours
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.remote import reaching


@takes_options
def rebuild(pointers: PathLike, corpus: PathLike, **options: Unpack[RebuildOptions]) -> Rebuilt:
    """Make a study's corpus again in the folder `corpus`, from a file that `export(pointers=True)` wrote.

    A stopped run goes on where it was. The result counts the `.documents`, and the pages that are
    `.withheld`, `.gone` or `.pending` or whose text `.differs`. Without any of the last three, it is `.ok`.
    """
    with reaching(pointers, options["offline"]):
        file = read_pointers(pointers)
    if options["source"] is None and not file.is_of_common_crawl:
        raise InputError(f"{pointers} points into another source than Common Crawl. Name it with --source.")
    requests = file.study.at_rate(options["requests_per_second"]).requests
    source = source_at(options["source"], requests, options["contact"], options["offline"])
    leave_out = DocumentList.read(options["without"], unique_record_ids=True)
    with reaching(corpus, options["offline"]):
        require_free_or_ours(locate(corpus))
    return rebuild_corpus(file, corpus, source, leave_out, options["overwrite"], execution(options))
