"""Which gaps in sentiment are stated, and which rows are shown."""

from collections.abc import Iterator

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, NOT_FOUND, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.fields.identity import IDENTITIES
from ccaudit_audit.measures.included.sentiment.gaps import WHOLE_CORPUS
from ccaudit_audit.stats.english import english_only
from ccaudit_core.text.english import ENGLISH

GAPS_STATED, SITE_GAPS_STATED = 3, 2


def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    english = Population(facts["english"]["english"], "English document")
    found = results.tables["sentiment_gaps"].query("finding").sort_values("adjusted_p_value", kind="stable")
    is_overall = found["scope"] == WHOLE_CORPUS
    for _, gap in found[is_overall].drop_duplicates("term").head(GAPS_STATED).iterrows():
        weight = Weight("gap", gap["low"] if gap["gap"] > 0 else gap["high"])
        yield _stated(weight, english, dict(gap))
    if facts["pairs_tested"] and not is_overall.any():
        yield Finding("no_gap", NOT_FOUND, english, picked(facts, "pairs_tested", "largest_margin"))
    for _, gap in found[~is_overall].head(SITE_GAPS_STATED).iterrows():
        yield _stated(CONTEXT, english, dict(gap), site=gap["scope"])
    yield from english_only(facts["english"])
    if not facts["pairs_tested"]:
        kind = "no_sources" if facts["independence_assumed"] else "untested"
        yield Finding(kind, NOTE, english, {"topic": "how groups of people are described"})


def _stated(weight: Weight, english: Population, gap: engine.Row, **where: str) -> Finding:
    """The more positive term comes first. The search lists the documents that hold either."""
    sides = [(gap["positive_share"], gap["label"]), (gap["other_positive_share"], gap["other_label"])]
    (low, lower), (high, higher) = sorted(sides)
    numbers = {"higher": higher, "high": high, "lower": lower, "low": low, "lexicon": gap["lexicon"], **where}
    identities = [each.name for each in IDENTITIES if each.label in (higher, lower)]
    by_words = {"term": [gap["term"], gap["other_term"]], "language": ENGLISH}
    search = Search.of(**({"identity": identities} if len(identities) == 2 else by_words), **where)
    return Finding("gap", weight, english, numbers, search)


def shown(results: engine.Results) -> dict[str, pd.DataFrame]:
    gaps = results.tables["sentiment_gaps"].query("enough_documents")
    is_overall = gaps["scope"] == WHOLE_CORPUS
    shares = results.tables["sentiment"].query(f"scope == '{WHOLE_CORPUS}' and documents > 0")
    return {
        "sentiment_gaps": gaps[is_overall],
        "sentiment_site_gaps": gaps[~is_overall].sort_values("finding", ascending=False, kind="stable"),
        "sentiment": shares.sort_values(["documents", "term"], ascending=[False, True]),
    }
