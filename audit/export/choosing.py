"""Which documents go into a copy, and the count of those that do not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from ccaudit_audit.engine import Batch, Subject
from ccaudit_audit.engine.batch import id_forms
from ccaudit_audit.engine.subject import BatchSource
from ccaudit_audit.export.doubts import FILE_NOT_READ, StrictLog
from ccaudit_core.readers.document_lists import DocumentList, Meeting
from ccaudit_core.readers.selection import require_some
from ccaudit_core.text.arrays import Mask


@dataclass
class ExportCounts:
    written: int = 0
    left_out: int = 0
    used_entries: set[Meeting] = field(default_factory=set)
    irregular: Counter[str] = field(default_factory=Counter)
    slice: Counter[str] = field(default_factory=Counter)
    """What `--where` made of the documents."""

    def __add__(self, other: "ExportCounts") -> "ExportCounts":
        return ExportCounts(
            self.written + other.written,
            self.left_out + other.left_out,
            self.used_entries | other.used_entries,
            self.irregular + other.irregular,
            self.slice + other.slice,
        )


def chosen_batches(
    sources: Sequence[BatchSource],
    leave_out: DocumentList,
    counts: ExportCounts,
    fields: Sequence[str] = (),
    skip_bad: bool = False,
) -> Iterator[tuple[Batch, Mask]]:
    """Each batch, with a flag for each of its included documents that stays. Adds to `counts` as it goes."""
    log = StrictLog(skip_bad=skip_bad)
    for batch in chain.from_iterable(source.batches(log, fields) for source in sources):
        documents = batch.included
        ids = [form[batch.chosen].tolist() for form in id_forms(batch)] if leave_out.has_our_ids else []
        listed, used = leave_out.judge(documents.record_id, documents.url, *ids)
        counts.left_out += int(listed.sum())
        counts.written += int((~listed).sum())
        counts.used_entries |= used
        yield batch, ~listed
    counts.irregular += log.counts
    counts.slice += log.slice


def total(subject: Subject, leave_out: DocumentList, parts: Iterable[ExportCounts]) -> ExportCounts:
    """Stops at what only the whole corpus shows."""
    counts = sum(parts, ExportCounts())
    counts.irregular += Counter({FILE_NOT_READ: len(subject.corpus.doubtful)})
    require_some(subject.corpus.name, subject.settings.reading.where, counts.slice)
    leave_out.require_one_meaning(counts.used_entries)
    return counts
