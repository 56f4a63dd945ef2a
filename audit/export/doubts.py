"""A reader may make a choice about odd input, and say so. A copy stops wherever that could lose a record."""

import re
from dataclasses import dataclass

from ccaudit_audit.sources.pipeline import REASON_FIELD
from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching
from ccaudit_core.readers.contents import some_names
from ccaudit_core.readers.fields import paths_named
from ccaudit_core.readers.file_shards import OTHER_TEXT_FIELD
from ccaudit_core.readers.formats import Format
from ccaudit_core.readers.inspection import EMPTY_FILE
from ccaudit_core.readers.layout import is_usual_text_name
from ccaudit_core.readers.responses import NO_PAGE
from ccaudit_core.readers.shards import Corpus, ReadLog, ReadOptions
from ccaudit_core.runtime.progress import log

FILE_NOT_READ = "file or folder that may hold documents, skipped"
_REMOVED_FOLDER = re.compile(r"(removed|excluded|rejected|dropped)[^/]*/", re.IGNORECASE)
# The words by which `datasets` tells a file's split.
_SPLIT = re.compile(
    r"(?<![a-z])(?:(?P<train>train(?:ing)?)|(?P<validation>val(?:id|idation)?|dev)"
    r"|(?P<test>test(?:ing)?|eval(?:uation)?))(?![a-z])"
)
_APART = "Export each kind on its own, with a glob for --corpus, as in 'data/*.jsonl'."
# These are about how an audit understands a value. The copy holds the value itself.
_BESIDE_THE_POINT = (
    *(batching.MENDED, batching.UNKNOWN_ADDRESS),
    *(batching.UNKNOWN_DATE, batching.AMBIGUOUS_DATE, batching.PERIOD),
)
_LOSES_NOTHING = (batching.EMPTY, EMPTY_FILE.note, f"{NO_PAGE.what}, skipped")


@dataclass
class StrictLog(ReadLog):
    """Stops at any note that is not known to be harmless, so that a new kind of skipping cannot slip by."""

    refuses_doubt = True
    skip_bad: bool = False

    def note(self, what: str, place: str) -> None:
        if what in _BESIDE_THE_POINT:
            return
        if what == OTHER_TEXT_FIELD:
            raise InputError(f"{place}: its text is in another field than that of the other files. {_APART}")
        if what in _LOSES_NOTHING or self.skip_bad:
            super().note(what, place)
        elif what == batching.NO_TEXT:
            raise InputError(
                f"{place}: the record has no text, and the copy would lack it. If the text is in another "
                "field, name that with --text-field. --skip-bad leaves such records out."
            )
        else:
            raise InputError(
                f"{place}: the copy would lack a {what.rpartition(', ')[0]}. "
                "Save what it holds as records of their own, or add --skip-bad to leave it out."
            )


def require_no_doubt(corpus: Corpus, reading: ReadOptions) -> None:
    """Of the files as a whole, before any is copied."""
    if corpus.doubtful and not reading.skip_bad:
        raise InputError(
            f"{corpus.name}: the copy would lack any documents in {some_names(corpus.doubtful)}. "
            "Name the files to copy with a glob for --corpus, or add --skip-bad to leave these out."
        )
    _require_kept_apart(corpus)
    of_records = [file for file in corpus.files if file.text_field]
    texts = [file for file in corpus.files if file.format == Format.TEXT]
    if of_records and texts:
        raise InputError(
            f"{texts[0].name}: cannot tell whether this is a document, or a note beside the records of "
            f"{of_records[0].name}. {_APART}"
        )
    for file in of_records:
        if file.text_field != (first := of_records[0]).text_field:
            raise InputError(
                f"{first.name} has its text in {first.text_field!r}, and {file.name} in {file.text_field!r}. "
                f"Whoever reads one file of both would miss some. {_APART}"
            )
        # A table with no header would lose its first record to one.
        is_known = reading.text_field or is_usual_text_name(file.text_field or "")
        if file.format in (Format.TABLE, Format.EXCEL) and not is_known:
            raise InputError(
                f"{file.name}: cannot tell whether {file.text_field!r} is a heading or the first document. "
                "Name the text's heading with --text-field, or add a header."
            )


def _require_kept_apart(corpus: Corpus) -> None:
    """The folder of a whole DataTrove run holds what it removed too."""
    removed = [file for file in corpus.files if _REMOVED_FOLDER.search(file.name)]
    if 0 < len(removed) < len(corpus.files) and paths_named(REASON_FIELD, corpus.fields):
        raise InputError(
            f"{removed[0].name}: this seems to be text that a pipeline removed, and the copy would mix it "
            "with what was kept. Give --corpus the folder of one or the other."
        )


def require_one_split(corpus: Corpus) -> None:
    """For a copy in one file, in which test documents would pass for training text. A glob settles it."""
    first_of: dict[frozenset[str | None], str] = {}
    for file in corpus.files:
        # The name of a text file is its document's title, and may hold any word.
        name = file.name.rpartition("/")[0] if file.format == Format.TEXT else file.name
        if words := frozenset(found.lastgroup for found in _SPLIT.finditer(name.lower())):
            first_of.setdefault(words, file.name)
    if len(first_of) < 2:
        return
    splits = f"{corpus.name} seems to hold several splits ({some_names(list(first_of.values()))})"
    if "*" not in corpus.location:
        raise InputError(
            f"{splits}, and one file would mix them. End --out in / to keep them apart, or give --corpus a "
            "glob with * for one of them, or for all that you want merged."
        )
    log.warning("%s. The copy merges them.", splits)
