"""One side of a comparison: a corpus, a variant of one, or the part of it that a filter kept or removed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ccaudit_audit.engine import Batch, Subject
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.sources.opening import open_subject
from ccaudit_audit.sources.reworked import Reworked
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import locate
from ccaudit_core.filters.filter import Filter
from ccaudit_core.filters.rule_codes import typed_codes, typed_stages
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.readers.remote import corpus_folder
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.workers import Execution

KEPT, REMOVED, BEFORE, AFTER = "kept", "removed", "before", "after"
VARIANTS = {
    "noclean": "its English pages, as they were read",
    "noblocklist": "its English pages that pass C4's cleaning rules, cleaned",
    "en": "its English pages that pass C4's cleaning rules and hold no word of its blocklist, cleaned",
    "study": "the main text of its pages that pass the study's rules",
}
# The path has at least two characters, so a Windows drive is none. A reason may hold a slash.
_WITH_PART = re.compile(r"(?P<path>..+?):(?!/)(?P<part>[^:\\]+)")


@dataclass(frozen=True)
class PartSource(Reworked):
    filters: Sequence[Filter]
    code: str
    """Of a filter, a stage or a reason."""
    which: str
    """`BEFORE`, `AFTER` or `REMOVED`: the documents that the rule judged, left or removed."""

    def batches(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Batch]:
        for batch in self.source.batches(log, fields):
            verdicts = batch.verdicts[self.code]
            judged, removed = verdicts.judged, verdicts.removed
            masks = {BEFORE: judged, AFTER: judged & ~removed, REMOVED: removed}
            documents = verdicts.documents.where(chosen := masks[self.which])
            yield Batch(documents, {self.which: documents}, pages=batch.pages, chosen=chosen)


class Side(NamedTuple):
    subject: Subject
    name: str
    part: str | None
    """Which of the corpus's documents it holds, in words. None for all."""
    passed: tuple[str, ...] | None
    """The stages that its documents have passed, in words. None where that does not define it."""

    @property
    def described(self) -> dict[str, Any]:
        own = self.subject
        return describe(self.name, own.corpus.name, self.part, own.manifest, own.settings.reading.where)


def describe(
    name: str, corpus: str, part: str | None, manifest: Mapping[str, Any] | None, where: Sequence[str]
) -> dict[str, Any]:
    note = (manifest or {}).get("collection", {}).get("note")
    return {"name": name, "corpus": corpus, "part": part, "note": note, "where": list(where)}


def split_part(corpus: Any) -> tuple[Any, str | None]:
    """`corpus` may name a part after a colon, unless a file has that very name."""
    found = _WITH_PART.fullmatch(corpus) if isinstance(corpus, str) else None
    is_address = found and "://" in corpus and "/" not in found["path"].partition("://")[2]
    if not found or is_address or ("://" not in corpus and locate(corpus).exists()):
        return corpus, None
    return found["path"], found["part"]


def open_side(corpus: Any, settings: AuditSettings, execution: Execution) -> Side:
    path, part = split_part(corpus)
    if part is not None and part.lower() not in VARIANT_TEXT:
        return _part_of(open_subject(path, settings, execution), part)
    if part is not None and not corpus_folder(path, settings.offline):
        raise InputError(
            f"{path} is no corpus folder that ccaudit built or collected, so it has no variant {part}. "
            "Check the path, or leave out the colon and the variant."
        )
    # The filter's options are for the side that names a part.
    subject = open_subject(path, replace(settings, variant=part, excluded=()), execution, what_if=False)
    if subject.variant not in VARIANTS:
        return Side(subject, subject.corpus.name, None, None)
    made = [stage.makes for stage in subject.filters[0].stages]
    last = made.index(subject.variant) + 1 if subject.variant in made else len(made)
    name = f"{subject.corpus.name}:{subject.variant}"
    return Side(subject, name, VARIANTS[subject.variant], _phrases(subject.filters[0])[:last])


def separating(sides: Sequence[Side]) -> dict[str, Any] | None:
    """Where one side is the other after some more stages: which side that is, and the stages."""
    first, second = sides
    if first.subject.corpus.location != second.subject.corpus.location:
        return None
    for name, earlier, later in (("b", first.passed, second.passed), ("a", second.passed, first.passed)):
        if earlier is not None and later and len(earlier) < len(later) and later[: len(earlier)] == earlier:
            return {"later": name, "stages": list(later[len(earlier) :])}
    return None


def _part_of(subject: Subject, part: str) -> Side:
    which, _, named = part.partition("=")
    if part.lower() in (KEPT, REMOVED):
        which, code = AFTER if part.lower() == KEPT else REMOVED, subject.filters[0].name
    elif which.lower() in (BEFORE, AFTER) and named:
        which, (code,) = which.lower(), typed_stages([named], subject.filters)[:1]
    else:
        which, code = REMOVED, _rule_named(part, subject)
    rules = {rule.code: (each, rule) for each in subject.filters for rule in each.rules()}
    own, rule = rules.get(code, (subject.filters[0], None))
    phrase = rule.phrase if rule else own.title if code == own.name else f"the rule “{code}”"
    would = own.hypothetical
    words = {
        BEFORE: f"its documents that {'would reach' if would else 'reached'} {phrase}",
        AFTER: f"its documents that {'would pass' if would else 'passed'} {phrase}",
        REMOVED: f"its documents that {phrase} {'would remove' if would else 'removed'}",
    }
    names = [stage.name for stage in own.stages]
    count = names.index(code) + (which == AFTER) if code in names else len(names)
    sources = [PartSource(source, subject.filters, code, which) for source in subject.sources]
    chosen = replace(subject, sources=sources, variant=which)
    passed = None if which == REMOVED else _phrases(own)[:count]
    return Side(chosen, f"{subject.corpus.name}:{part}", words[which], passed)


def _rule_named(part: str, subject: Subject) -> str:
    try:
        return typed_codes("The part", [part], subject.filters)[0]
    except InputError as error:
        others = [*(subject.manifest or {}).get("variants", ()), KEPT, REMOVED, "before=STAGE"]
        raise InputError(f"{error} Or give {', '.join(others)} or after=STAGE.") from None


def _phrases(filter: Filter) -> tuple[str, ...]:
    return tuple(stage.title or f"the stage “{stage.name}”" for stage in filter.stages)
