"""The documents behind a number."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ccaudit.arguments import listed, text_of
from ccaudit_audit.engine.batch import BLOCKLIST
from ccaudit_audit.engine.one_off import measure_once
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.measures.identities import IDENTITY_NAMES
from ccaudit_audit.measures.included.personal_values import KINDS
from ccaudit_audit.search import typed
from ccaudit_audit.search.listing import Listing
from ccaudit_audit.search.matches import Matches
from ccaudit_audit.search.query import ANY, Query
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.filters.c4.rules import rule_set
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text.urls import NO_SUFFIX


def search(
    corpus: Any,
    pattern: str | None = None,
    *,
    literal: bool = False,
    case_sensitive: bool = False,
    variant: str | None = None,
    group: str | None = None,
    reasons: Sequence[str] = (),
    only_reason: bool = False,
    judged_by: Sequence[str] = (),
    entries: Sequence[str] = (),
    sites: Sequence[str] = (),
    suffixes: Sequence[str] = (),
    years: Sequence[int] = (),
    urls: Sequence[str] = (),
    identities: Sequence[str] = (),
    terms: Sequence[str] = (),
    personal: Sequence[str] = (),
    ids: Sequence[str] = (),
    id_file: PathLike | None = None,
    clusters: Sequence[int] = (),
    datasheet: PathLike = "datasheet",
    limit: int | None = 20,
    full_text: bool = False,
    excluded: PathLike | None = None,
    blocklist: PathLike | None = None,
    rules: str = "paper",
    seed: int = AuditSettings.seed,
    text_field: str | None = None,
    url_field: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    work: PathLike | None = None,
    offline: bool = False,
) -> Matches:
    """Find the documents that match a regular expression and every filter given.

    The arguments are the options of `ccaudit search`. With `limit=None` all are listed, and with 0 they are
    only counted. Returns `.documents`, a DataFrame that is not masked, and `.total`.
    """
    if limit is not None and limit < 0:
        raise InputError(f"The limit is {limit}. Give 0 or more, or None for all.")
    id_lists = [[typed.document_id(each) for each in listed(ids)]] if ids else []
    if id_file is not None:
        id_lists.append(typed.listed_ids(id_file))
    if listed(clusters):
        members = typed.cluster_members(datasheet, listed(clusters))
        id_lists.append([each for cluster in members.values() for each in cluster])
    query = Query(
        pattern=typed.pattern(pattern, literal=literal, case_sensitive=case_sensitive) if pattern else None,
        reasons=listed(reasons) or ((BLOCKLIST,) if entries and not judged_by else ()),
        only_reason=only_reason,
        judged_by=listed(judged_by),
        entries=typed.phrases("--entry", listed(entries)),
        sites=tuple(typed.site("--site", each) for each in listed(sites)),
        suffixes=tuple(
            each if each == NO_SUFFIX else typed.site("--suffix", each) for each in listed(suffixes)
        ),
        years=tuple(map(int, listed(years))),
        urls=typed.phrases("--url", listed(urls)),
        id_lists=tuple(map(tuple, id_lists)),
        identities=tuple(typed.choice("--identity", each, IDENTITY_NAMES) for each in listed(identities)),
        terms=typed.phrases("--term", listed(terms)),
        personal=tuple(typed.choice("--personal", each, KINDS) for each in listed(personal)),
    )
    if query == Query() and not (variant or group):
        raise InputError("Nothing to search for. Give a pattern, or a filter such as --site or --reason.")

    asks_verdicts = bool(query.reasons or query.judged_by or only_reason)
    settings = AuditSettings(
        reading=ReadOptions(text_field, url_field, encoding, skip_bad),
        variant=None if variant == ANY else variant,
        group=group,
        excluded=text_of(excluded),
        blocklist=text_of(blocklist),
        rules=rules,
        offline=offline,
    )
    needs_rules = asks_verdicts or blocklist is not None
    subject = open_subject(corpus, settings, Execution(workers, scheduler, offline), needs_rules)
    query = replace(
        query,
        every_page=variant == ANY or (variant is None and (asks_verdicts or bool(id_lists))),
        reasons=typed.reasons("--reason", query.reasons, subject),
        judged_by=typed.reasons("--judged-by", query.judged_by, subject),
    )
    is_what_if = subject.exclusion == "what_if"
    what_if = rule_set(rules) if is_what_if else None
    listing = Listing(query, limit, seed, full_text, needs_rules or not is_what_if, what_if)
    findings = measure_once(listing, subject, None if work is None else locate(work))
    return Matches(findings.tables["documents"], findings.facts["total"])
