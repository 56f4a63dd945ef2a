"""Which documents a search or the explorer wants: those that meet every criterion."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ccaudit_audit.engine import Batch, Search, Subject
from ccaudit_audit.search import criteria, option_values, passages
from ccaudit_audit.search.criteria import Criterion, Hits, Meets
from ccaudit_core.fields import OURS
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.filters.rule_codes import typed_codes, typed_stages
from ccaudit_core.readers.conditions import Condition
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.selection import conditions_on
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.terms import Span

SHORT_FORMS = {name: name for name in ("site", "suffix", "year", "dialect", "personal", "identity")} | {
    "language": "detected_language",
    "contaminated-by": "benchmark",
}
"""By option, a field: `--year 2019` stands for `ccaudit.year = 2019`."""
ON_VERDICTS = ("stage", "reason", "judged-by", "entry", "only-reason")
_ON_TEXT = ("term", "pattern", "literal", "case-sensitive", "contaminated")
OPTIONS = (*SHORT_FORMS, *ON_VERDICTS, *_ON_TEXT, "where", "variant", "id", "ids", "cluster", "domain", "url")
Options = Mapping[str, list[str]]


@dataclass(frozen=True)
class Query:
    criteria: tuple[Criterion, ...] = ()
    """The cheap ones first, since each sees only what the earlier ones left."""
    where: tuple[Condition, ...] = ()
    """These slice the corpus as it is read. A query only marks their passages."""
    variant: str = ""
    every_page: bool = False
    """Also the pages outside the chosen variant."""
    rules: tuple[str, ...] = ()
    """The codes of the filters, stages and reasons that the criteria name."""
    text_of: str | None = None
    """With `every_page`: the rule whose text is searched. None for the text before any cleaning."""

    @property
    def conditions(self) -> list[Condition]:
        return [*self.where, *(each.condition for each in self.criteria if isinstance(each, Meets))]

    @property
    def marked(self) -> passages.Passage | None:
        """Whose passages are shown: the pattern's, the terms', a field's, or else the blocklist entries'."""
        own = [each for each in self.criteria if isinstance(each, passages.Passage)]
        of_fields = [each for each in self.conditions if each.about.spans and each.operator == "="]
        if of_fields and all(isinstance(each, passages.BlocklistEntries) for each in own):
            return passages.FieldValues(of_fields[-1])
        return own[-1] if own else None

    def find(self, batch: Batch) -> Hits:
        hits = self.candidates(batch)
        for criterion in self.criteria:
            if len(hits.pages):
                hits = hits.where(criterion.holds(batch, hits))
        return hits

    def spans(self, documents: Documents, first_only: bool = False) -> list[list[Span]]:
        """Every marked passage in each of any documents."""
        return self.marked.spans(documents, first_only) if self.marked else [[] for _ in documents.text]

    def occurrences(self, documents: Documents) -> list[list[Span]]:
        """Those of the marked passages that are not empty."""
        return [[(start, end) for start, end in own if start < end] for own in self.spans(documents)]

    def candidates(self, batch: Batch) -> Hits:
        """With the text that the datasheet counted: the variant's, or that which the named rule saw."""
        if not self.every_page:
            return Hits(batch.included, np.flatnonzero(batch.chosen))
        documents = batch.verdicts[self.text_of].documents if self.text_of else batch.pages
        return Hits(documents, np.arange(len(documents)))


def query_of(search: Search, subject: Subject) -> Query:
    given: defaultdict[str, list[str]] = defaultdict(list)
    for option, value in search.options:
        given[option].append(value or "")
    stages = typed_stages(given["stage"], subject.filters)
    judged_by = typed_codes("--judged-by", given["judged-by"], subject.filters)
    implied = [BLOCKLIST] if given["entry"] and not (stages or judged_by) else []
    reasons = typed_codes("--reason", given["reason"] or implied, subject.filters)
    by_verdict = [criteria.RemovedBy(codes) for codes in (stages, reasons) if codes]
    if judged_by:
        by_verdict.append(criteria.JudgedBy(judged_by))
    if given["only-reason"]:
        by_verdict.append(criteria.RemovedOnlyBy(reasons or stages or typed_stages([ANY], subject.filters)))
    lists = [criteria.Listed(each) for each in _lists(given, subject)]
    by_field = list(_by_field(given, subject))
    slow = [each for each in by_field if isinstance(each, Meets) and each.condition.about.reads_text]
    narrowest = stages or reasons or judged_by
    return Query(
        (*lists, *(each for each in by_field if each not in slow), *by_verdict, *slow, *_by_text(given)),
        conditions_on(subject.corpus, given["where"]),
        variant=next(iter(given["variant"]), subject.variant),
        every_page=ANY in given["variant"] or (not given["variant"] and bool(by_verdict or lists)),
        rules=(*stages, *reasons, *judged_by),
        text_of=narrowest[0] if len(narrowest) == 1 else None,
    )


def _lists(given: Options, subject: Subject) -> Iterator[DocumentList]:
    if given["id"]:
        yield DocumentList.of_ids(given["id"], "--id")
    if given["ids"]:
        yield DocumentList.read(given["ids"], unique_record_ids=subject.folder is not None)
    if given["cluster"]:
        members = option_values.cluster_members(given["datasheet"][0], given["cluster"]).values()
        yield DocumentList.of_ids([f"{each:016x}" for cluster in members for each in cluster], "--cluster")


def _by_field(given: Options, subject: Subject) -> Iterator[Criterion]:
    def condition(option: str, name: str, values: list[str]) -> Condition:
        return Condition(OURS + name, "=", tuple(values)).on(subject.corpus, f"--{option}")

    if given["domain"]:
        yield criteria.UnderDomains(condition("domain", "domain", given["domain"]).meant)
    if given["url"]:
        yield criteria.WithinUrl(option_values.phrases("--url", given["url"]))
    if given["contaminated"] and not given["contaminated-by"]:
        yield Meets(condition("contaminated", "benchmark", list(subject.corpus.derived["benchmark"].labels)))
    for option, name in SHORT_FORMS.items():
        if given[option]:
            yield Meets(condition(option, name, given[option]))


def _by_text(given: Options) -> Iterator[Criterion]:
    if given["entry"]:
        yield passages.BlocklistEntries(option_values.phrases("--entry", given["entry"]))
    if given["term"]:
        yield passages.Terms(option_values.phrases("--term", given["term"]))
    for pattern in filter(None, given["pattern"]):
        manner = {"literal": bool(given["literal"]), "case_sensitive": bool(given["case-sensitive"])}
        yield passages.Pattern(option_values.pattern(pattern, **manner))
