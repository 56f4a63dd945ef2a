"""A what-if from the user's own code: a function, or one of DataTrove's filter objects."""

import traceback
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.filters.filter import Failures, Filter, Stage, failures_of
from ccaudit_core.readers.fields import WHOLE_RECORD
from ccaudit_core.runtime.user_code import UserCode
from ccaudit_core.runtime.workers import use_new_workers
from ccaudit_core.text.documents import Documents

_CONTRACT = (
    "A filter is given a document's text, which also has .id, .url and .metadata. It returns True to keep "
    'the document, and False or (False, "a reason") to remove it.'
)


class DocumentText(str):
    """What a function is given. It is the text, and has the attributes of a DataTrove `Document` too."""

    text: str
    id: str
    url: str | None
    metadata: dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Judge:
    name: str
    given: Any = field(repr=False)
    """A function or filter object, or the `UserCode` that defines one under `name`."""
    run: str = field(default_factory=lambda: uuid4().hex)
    """Verdicts are never reused, since the code may read a model or a list that has changed unseen."""

    def __getstate__(self) -> dict[str, Any]:
        """A worker takes the rule from the file's source for itself."""
        return {name: value for name, value in vars(self).items() if name != "rule"}

    @cached_property
    def rule(self) -> Any:
        rule = self.given
        if isinstance(rule, UserCode):
            if not hasattr(module := rule.module(), self.name):
                raise InputError(
                    f"{rule.path} defines no {self.name}. Name a function or DataTrove filter in it."
                )
            rule = getattr(module, self.name)
        if isinstance(rule, type):
            raise InputError(f"The filter {self.name} is a class. Give an object of it, as {self.name}().")
        if not callable(rule):
            raise InputError(f"The filter {self.name} is no function. {_CONTRACT}")
        return rule

    def __call__(self, documents: Documents) -> Failures:
        texts = iter(document_texts(documents))
        reasons = []
        # DataTrove's classifiers take their documents several at a time.
        while some := list(islice(texts, getattr(self.rule, "batch_size", 1))):
            reasons += [self._reasons(each, text) for each, text in zip(self._ask(some), some, strict=True)]
        return failures_of(reasons, f"The filter {self.name}")

    def _ask(self, texts: list[DocumentText]) -> list[Any]:
        try:
            if not hasattr(self.rule, "filter_batch"):
                return [self.rule(text) for text in texts]
            from datatrove.data import Document

            batch = [Document(text.text, text.id, metadata=text.metadata) for text in texts]
            return [_as_datatrove_reads(answer) for answer in self.rule.filter_batch(batch)]
        except (Exception, SystemExit) as error:
            if len(texts) > 1:  # One at a time, to find the document.
                return [answer for text in texts for answer in self._ask([text])]
            frames = traceback.extract_tb(error.__traceback__)
            place = next(
                (each for each in reversed(frames) if each.filename == getattr(self.given, "path", None)),
                frames[-1],
            )
            what = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
            raise InputError(
                f"The filter {self.name} failed on the document {texts[0].id!r}, "
                f"in {Path(place.filename).name}, line {place.lineno}: {what}. {_CONTRACT}"
            ) from error

    def _reasons(self, answer: Any, text: DocumentText) -> list[str]:
        keep, reason = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, None)
        if not isinstance(keep, bool | np.bool_):
            raise InputError(
                f"The filter {self.name} returned a {type(keep).__name__} for the document {text.id!r}. "
                + _CONTRACT
            )
        return [] if keep else [str(reason or "").strip() or self.name]


def _as_datatrove_reads(answer: Any) -> tuple[bool, Any]:
    keep, reason = answer if isinstance(answer, tuple) else (answer, None)
    return bool(keep), reason


def document_texts(documents: Documents) -> list[DocumentText]:
    texts = list(map(DocumentText, documents.text))
    for row, (text, record) in enumerate(zip(texts, documents.field(WHOLE_RECORD), strict=True)):
        text.text, text.url = documents.text[row], documents.url[row]
        text.id = documents.record_id[row] or f"{documents.ids[row]:016x}"
        # As DataTrove's readers make it. It is a copy, since filters write into it.
        fields = deepcopy(
            {name: value for name, value in (record or {}).items() if name not in ("text", "id")}
        )
        own = fields.pop("metadata") if isinstance(fields.get("metadata"), Mapping) else {}
        text.metadata = ({"url": text.url} if text.url else {}) | own | fields
    return texts


def code_filter(given: Any, name: str, label: str) -> Filter:
    """`given` is a function, a DataTrove filter, or the `UserCode` that defines one as `name`.

    `label` tells it from the run's other filters.
    """
    use_new_workers()  # Those of an earlier run may hold the code as it was before an edit.
    judge = _Judge(name, given)
    judge.rule  # noqa: B018 - Refuses what is no filter before the corpus is read.
    origin = (
        f" in {Path(given.path).name} (SHA-256 {sha256(given.source).hexdigest()[:12]}…)"
        if isinstance(given, UserCode)
        else ""
    )
    return Filter(
        label,
        f"the filter “{label}”",
        (Stage(label, judge=judge, record_fields=(WHOLE_RECORD,)),),
        hypothetical=True,
        method=f"The filter “{label}” is the analyst's own code{origin}.",
        limit="Only its verdicts count: any change that it makes to a text is not applied.",
    )
