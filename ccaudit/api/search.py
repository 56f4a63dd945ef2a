"""The documents behind a number."""

from dataclasses import fields, replace
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, takes_options, work_folder
from ccaudit.options.search import QueryOptions, SearchOptions
from ccaudit_audit.engine.one_off import measure_once
from ccaudit_audit.search.asking import Asked, query_of
from ccaudit_audit.search.listing import Listing
from ccaudit_audit.search.matches import Matches
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.errors import InputError
from ccaudit_core.filters.reasons import ANY


@takes_options
def search(
    corpus: Any, pattern: str | None = None, *, limit: int | None = 20, **options: Unpack[SearchOptions]
) -> Matches:
    """Find the documents that match a regular expression and every other option given.

    With `limit=None` all are listed, and with 0 they are only counted. Returns `.documents`, a DataFrame that
    is not masked, and `.total`. With `concordance`, its rows and the limit are of `.occurrences`.
    """
    if limit is not None and limit < 0:
        raise InputError(f"The limit is {limit}. Give 0 or more, or None for all.")
    values: dict[str, Any] = {**options, "pattern": pattern}
    asked = Asked(**{each.name: values[each.name] for each in fields(Asked)})
    if options["benchmarks"] and not (asked.contaminated or asked.contaminated_by):
        raise InputError("--benchmark only says which benchmarks to look for. Add --contaminated.")

    settings = audit_settings(options, without=QueryOptions)
    settings = replace(settings, variant=None if asked.variant == ANY else asked.variant)
    needs_rules = asked.is_about_verdicts or options["blocklist"] is not None
    subject = open_subject(corpus, settings, execution(options), needs_rules)
    query = query_of(asked, subject)
    if not (query.criteria or asked.variant or settings.group or settings.reading.where):
        raise InputError("Nothing to search for. Give a pattern, or an option such as --site or --reason.")
    if options["concordance"] and not query.marked:
        raise InputError("--concordance needs words to show. Give a pattern, or an option such as --term.")
    is_judged = needs_rules or not subject.filters[0].hypothetical
    listing = Listing(query, limit, options["seed"], options["full_text"], options["concordance"], is_judged)
    findings = measure_once(listing, subject, work_folder(options))
    return Matches(findings.tables["documents"], **findings.facts)
