"""What each filter removed in all, and whether the pipeline's own log says the same."""

from collections.abc import Iterator

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOTE, Finding, Population, Search
from ccaudit_core.filters import study
from ccaudit_core.filters.c4.as_filter import C4


def funnel_findings(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    filters = [rule for rule in facts["filters"] if rule["read"]]
    own = [rule for rule in filters if not rule["for_comparison"]]
    yield from map(_removed, own)
    if facts["agrees_with_pipeline"] is False:
        yield Finding("log_disagrees", ANSWER, Population(facts["read"]))
    for rule in (rule for rule in own if rule["removed"]):
        yield Finding("tokens_removed", DETAIL, Population(rule["tokens_read"], "token"), {"rule": rule})
        if not rule["hypothetical"] and facts["corpus_tokens"] < rule["tokens_kept"]:
            kept = Population(rule["tokens_kept"], "token")
            yield Finding("lines_cut", NOTE, kept, {"left": facts["corpus_tokens"]})
    for track in (study.CORPUS, study.TREND):
        if scanned := (counts := facts["tracks"].get(track, {})).get("scanned_records"):
            yield Finding(f"{track}_track", DETAIL, Population(scanned, "record"), counts)
    if facts["agrees_with_pipeline"]:
        yield Finding("log_agrees", NOTE, Population(facts["read"]))
    if stages := facts["filters"][0]["without_text"]:
        yield Finding("without_text", NOTE, Population(len(stages), "stage"), {"stages": stages})
    for rule in (rule for rule in filters if rule["for_comparison"]):
        yield Finding("for_comparison", NOTE, Population(rule["read"]), {"rule": rule})


def _removed(rule: engine.Row) -> Finding:
    weight = CONTEXT if rule["hypothetical"] and rule["code"] == C4 else ANSWER
    if not rule["removed"]:
        return Finding("filter_removed_none", weight, Population(rule["read"]), {"rule": rule})
    numbers = {"rule": rule, "share": (rule["removed_share"], rule.get("low"), rule.get("high"))}
    search = None if rule["without_text"] else Search.of(reason=rule["code"])
    return Finding("filter_removed", weight, Population(rule["read"]), numbers, search)
