"""The documents behind a number."""

from dataclasses import replace
from typing import Any, Unpack

from ccaudit.arguments import audit_settings, execution, takes_options
from ccaudit.options.declaring import declared
from ccaudit.options.search import QueryOptions, SearchOptions
from ccaudit_audit.engine.finding import Search
from ccaudit_audit.engine.run import measure_once
from ccaudit_audit.search.listing import Listing
from ccaudit_audit.search.matches import Matches
from ccaudit_audit.search.query import ON_VERDICTS, query_of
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
    values: dict[str, Any] = dict(options)
    given = {each.flag.removeprefix("--"): values[each.name] for each in declared(QueryOptions)}
    given = {name: value for name, value in (given | {"pattern": pattern}).items() if value}
    settings = audit_settings(options, without=QueryOptions)
    settings = replace(settings, variant=None if options["variant"] == ANY else options["variant"])
    needs_rules = not given.keys().isdisjoint(ON_VERDICTS) or options["blocklist"] is not None
    subject = open_subject(corpus, settings, execution(options), needs_rules)
    query = query_of(Search.of(**given, where=options["where"]), subject)
    if options["benchmarks"] and "benchmark" not in subject.corpus.derived.prepared:
        raise InputError("--benchmark only says which benchmarks to look for. Add --contaminated.")
    if not (query.criteria or query.where or options["variant"] or settings.group):
        raise InputError("Nothing to search for. Give a pattern, or an option such as --site or --reason.")
    if options["concordance"] and not query.marked:
        raise InputError("--concordance needs words to show. Give a pattern, or an option such as --term.")
    is_judged = needs_rules or not subject.filters[0].hypothetical
    listing = Listing(query, limit, options["seed"], options["full_text"], options["concordance"], is_judged)
    findings = measure_once(listing, subject)
    return Matches(findings.tables["documents"], **findings.facts)
