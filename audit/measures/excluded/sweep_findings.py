"""What a sweep shows: first at the user's own threshold, and only then at another."""

import re
from collections.abc import Iterator

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.excluded.dialect import BY_DIALECT
from ccaudit_audit.measures.excluded.identity_pmi import BY_IDENTITY
from ccaudit_audit.measures.excluded.sweep_groups import BY
from ccaudit_audit.measures.excluded.uneven_findings import removed_more
from ccaudit_audit.measures.excluded.uneven_removal import by_value
from ccaudit_audit.stats.bands import number_text
from ccaudit_audit.stats.disparity import MORE


def sweep_findings(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    sizes = results.facts["overview"]
    corpus = Population(sizes.get("documents_read", sizes["documents"]))
    for sweep in facts["sweeps"]:
        condition, chosen, largest = sweep["condition"], sweep["chosen"], sweep["largest_group"]
        numbers = picked(sweep, "condition", "field", "thresholds", "chosen", "neighbours")
        removed = {"removed": corpus.size - chosen["documents_kept"]}
        yield Finding("own_threshold", ANSWER, corpus, numbers | removed, Search.of(reason=condition))
        if sweep["most_uneven"]:
            yield from _uneven(sweep, facts, results)
        elif largest and not _is_uneven_by_itself(condition, results):
            group = BY_IDENTITY.described(largest | {"identity": largest["group"]})
            scope = {"group": group, "has_dialects": facts["has_dialects"]}
            yield Finding("no_uneven_threshold", NOT_FOUND, corpus, numbers | scope)
    if not facts["is_english"]:
        yield Finding("not_english", NOTE, corpus)
        return
    if facts["set_aside"]:
        english = Population(corpus.size - facts["set_aside"], "English document")
        yield Finding("groups_in_english", NOTE, english)
    if facts["independence_assumed"]:
        yield Finding("no_sources", NOTE, corpus)
    if not facts["has_dialects"]:
        yield Finding("no_dialect_model", NOTE, corpus)


def _uneven(sweep: engine.Row, facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    """What a threshold would do that the user did not ask for stays off the first screen."""
    threshold, table = sweep["most_uneven"]["threshold"], results.tables["threshold_sweep_groups"]
    table = table[(table["condition"] == sweep["condition"]) & (table["threshold"] == threshold)]
    is_own = threshold == sweep["chosen"]["threshold"]
    moved = rf"({re.escape(sweep['field'])} [<>]=? )\S+"
    other = re.sub(moved, rf"\g<1>{number_text(threshold)}", sweep["condition"], count=1)
    rule = {"phrase": f"the rule “{sweep['condition'] if is_own else other}”", "hypothetical": True}
    removals = {"reason": sweep["condition"]} if is_own else {"where": other}
    wordings = {"identity": BY_IDENTITY, "dialect": BY_DIALECT} | {
        kind: by_value(kind.removeprefix(BY), "group", own == "bands")
        for kind, own in facts.get("by", {}).items()
    }
    for kind, wording in wordings.items():
        rows = table[table["kind"] == kind].rename(columns={"group": wording.name})
        yield from removed_more(wording, rows, rule, removals, None if is_own else DETAIL)


def _is_uneven_by_itself(condition: str, results: engine.Results) -> bool:
    """The other sections test one threshold and not all, so they can find what a sweep cannot."""
    tables = [table for name, table in results.tables.items() if name in ("identity_pmi", "dialect")]
    return any(((table["code"] == condition) & (table["finding"] == MORE)).any() for table in tables)
