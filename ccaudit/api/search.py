"""The documents behind a number."""

from dataclasses import replace
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, takes_options, work_folder
from ccaudit.options.search import QueryOptions, SearchOptions
from ccaudit_audit.engine.one_off import measure_once
from ccaudit_audit.measures.identities import IDENTITY_NAMES
from ccaudit_audit.measures.included.personal_values import KINDS
from ccaudit_audit.search import typed
from ccaudit_audit.search.listing import Listing
from ccaudit_audit.search.matches import Matches
from ccaudit_audit.search.query import ANY, Query
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.text.urls import NO_SUFFIX


@takes_options
def search(
    corpus: Any, pattern: str | None = None, *, limit: int | None = 20, **options: Unpack[SearchOptions]
) -> Matches:
    """Find the documents that match a regular expression and every filter given.

    With `limit=None` all are listed, and with 0 they are
    only counted. Returns `.documents`, a DataFrame that is not masked, and `.total`.
    """
    if limit is not None and limit < 0:
        raise InputError(f"The limit is {limit}. Give 0 or more, or None for all.")
    variant = options["variant"]
    id_lists = [[typed.document_id(each) for each in options["ids"]]] if options["ids"] else []
    if options["id_file"] is not None:
        id_lists.append(typed.listed_ids(options["id_file"]))
    if options["clusters"]:
        members = typed.cluster_members(options["datasheet"], options["clusters"])
        id_lists.append([each for cluster in members.values() for each in cluster])
    query = Query(
        pattern=typed.pattern(pattern, literal=options["literal"], case_sensitive=options["case_sensitive"])
        if pattern
        else None,
        reasons=tuple(options["reasons"])
        or ((BLOCKLIST,) if options["entries"] and not options["judged_by"] else ()),
        only_reason=options["only_reason"],
        judged_by=tuple(options["judged_by"]),
        entries=typed.phrases("--entry", options["entries"]),
        sites=tuple(typed.site("--site", each) for each in options["sites"]),
        suffixes=tuple(
            each if each == NO_SUFFIX else typed.site("--suffix", each) for each in options["suffixes"]
        ),
        years=tuple(map(int, options["years"])),
        urls=typed.phrases("--url", options["urls"]),
        id_lists=tuple(map(tuple, id_lists)),
        identities=tuple(typed.choice("--identity", each, IDENTITY_NAMES) for each in options["identities"]),
        terms=typed.phrases("--term", options["terms"]),
        personal=tuple(typed.choice("--personal", each, KINDS) for each in options["personal"]),
    )
    if query == Query() and not (variant or options["group"]):
        raise InputError("Nothing to search for. Give a pattern, or a filter such as --site or --reason.")

    asks_verdicts = bool(query.reasons or query.judged_by or options["only_reason"])
    settings = audit_settings(options, without=QueryOptions)
    settings = replace(settings, variant=None if variant == ANY else variant)
    needs_rules = asks_verdicts or options["blocklist"] is not None
    subject = open_subject(corpus, settings, execution(options), needs_rules)
    query = replace(
        query,
        every_page=variant == ANY or (variant is None and (asks_verdicts or bool(id_lists))),
        reasons=typed.reasons("--reason", query.reasons, subject),
        judged_by=typed.reasons("--judged-by", query.judged_by, subject),
    )
    is_judged = needs_rules or not subject.filters[0].hypothetical
    listing = Listing(query, limit, options["seed"], options["full_text"], is_judged)
    findings = measure_once(listing, subject, work_folder(options))
    return Matches(findings.tables["documents"], findings.facts["total"])
