"""Makes a query from plain values, named as the options of `search` are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ccaudit_audit.engine.results import NotMeasured
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.twitter_aae import DIALECTS, DialectModel
from ccaudit_audit.measures.identities import IDENTITY_NAMES
from ccaudit_audit.measures.included.contamination.measure import Contamination
from ccaudit_audit.measures.included.personal_values import KINDS
from ccaudit_audit.search import criteria, passages, typed
from ccaudit_audit.search.criteria import Criterion
from ccaudit_audit.search.query import Query
from ccaudit_core.errors import Unavailable
from ccaudit_core.files.storage import PathLike
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.text.urls import NO_SUFFIX


@dataclass(frozen=True)
class Asked:
    pattern: str | None = None
    literal: bool = False
    case_sensitive: bool = False
    terms: Sequence[str] = ()
    variant: str | None = None
    stages: Sequence[str] = ()
    reasons: Sequence[str] = ()
    only_reason: bool = False
    judged_by: Sequence[str] = ()
    entries: Sequence[str] = ()
    sites: Sequence[str] = ()
    domains: Sequence[str] = ()
    suffixes: Sequence[str] = ()
    urls: Sequence[str] = ()
    years: Sequence[int] = ()
    languages: Sequence[str] = ()
    dialects: Sequence[str] = ()
    identities: Sequence[str] = ()
    personal: Sequence[str] = ()
    contaminated: bool = False
    contaminated_by: Sequence[str] = ()
    ids: Sequence[str] = ()
    id_file: PathLike | None = None
    clusters: Sequence[int] = ()
    datasheet: PathLike = "datasheet"

    @property
    def is_about_verdicts(self) -> bool:
        return bool(self.stages or self.reasons or self.judged_by or self.entries or self.only_reason)


def query_of(asked: Asked, subject: Subject) -> Query:
    stages = typed.stages(asked.stages, subject)
    judged_by = typed.reasons("--judged-by", asked.judged_by, subject)
    implied = [BLOCKLIST] if asked.entries and not (stages or judged_by) else []
    reasons = typed.reasons("--reason", asked.reasons or implied, subject)
    by_verdict = [
        *(criteria.RemovedBy(codes) for codes in (stages, reasons) if codes),
        *([criteria.JudgedBy(judged_by)] if judged_by else []),
        *([criteria.ForOneReason(reasons or stages)] if asked.only_reason else []),
    ]
    lists = [criteria.Listed(each) for each in _lists(asked, subject)]
    narrowest = stages or reasons or judged_by
    return Query(
        (*lists, *_by_origin(asked), *by_verdict, *_by_text(asked, subject)),
        every_page=asked.variant == ANY or (asked.variant is None and bool(by_verdict or lists)),
        rules=(*stages, *reasons, *judged_by),
        text_of=narrowest[0] if len(narrowest) == 1 else None,
    )


def _lists(asked: Asked, subject: Subject) -> Iterator[DocumentList]:
    if asked.ids:
        yield DocumentList.of_ids(asked.ids, "--id")
    if asked.id_file is not None:
        yield DocumentList.read([asked.id_file], unique_record_ids=subject.folder is not None)
    if asked.clusters:
        members = typed.cluster_members(asked.datasheet, asked.clusters).values()
        yield DocumentList.of_ids([f"{each:016x}" for cluster in members for each in cluster], "--cluster")


def _by_origin(asked: Asked) -> Iterator[Criterion]:
    if asked.sites:
        yield criteria.FromSites(tuple(typed.site("--site", each) for each in asked.sites))
    if asked.domains:
        yield criteria.UnderDomains(tuple(typed.site("--domain", each) for each in asked.domains))
    if asked.suffixes:
        suffixes = (each if each == NO_SUFFIX else typed.site("--suffix", each) for each in asked.suffixes)
        yield criteria.UnderSuffixes(tuple(suffixes))
    if asked.urls:
        yield criteria.WithinUrl(typed.phrases("--url", asked.urls))
    if asked.years:
        yield criteria.CapturedIn(tuple(asked.years))


def _by_text(asked: Asked, subject: Subject) -> Iterator[Criterion]:
    if asked.entries:
        yield passages.BlocklistEntries(typed.phrases("--entry", asked.entries))
    if asked.languages:
        yield criteria.InLanguage(tuple(map(typed.language, asked.languages)))
    try:
        if asked.dialects:
            dialects = tuple(typed.choice("--dialect", each, DIALECTS) for each in asked.dialects)
            yield criteria.InDialect(dialects, DialectModel.obtain(subject))
        if asked.contaminated or asked.contaminated_by:
            contamination = Contamination.prepare(subject)
            known = {
                name: each.benchmark
                for each in contamination.fields
                for name in (each.benchmark, each.public_name)
            }
            chosen = tuple(
                known[typed.choice("--contaminated-by", each, known)] for each in asked.contaminated_by
            )
            yield passages.BenchmarkItems(contamination, chosen)
    except NotMeasured as lack:
        remedy = "Name one with --benchmark." if "--benchmark" in lack.command else f"Run `{lack.command}`."
        raise Unavailable(f"{lack.reason} {remedy}") from None
    if asked.personal:
        yield passages.PersonalValues(
            tuple(typed.choice("--personal", each, KINDS) for each in asked.personal)
        )
    if asked.identities:
        yield passages.Identities(
            tuple(typed.choice("--identity", each, IDENTITY_NAMES) for each in asked.identities)
        )
    if asked.terms:
        yield passages.Terms(typed.phrases("--term", asked.terms))
    if asked.pattern:
        yield passages.Pattern(
            typed.pattern(asked.pattern, literal=asked.literal, case_sensitive=asked.case_sensitive)
        )
