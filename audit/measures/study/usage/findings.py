"""What the tables of usage show of each target. A row's `dimension` is passed on, whichever it is."""

from collections.abc import Iterator, Sequence

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.measures.included.sentiment.terms import study_term, typed_terms
from ccaudit_audit.measures.study.collected import TARGET
from ccaudit_audit.measures.study.usage.units import PUBLISHED
from ccaudit_audit.stats.english import english_only
from ccaudit_core.ledger.reading import recorded_study


def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    lead, tables = facts["axes"][0], results.tables
    mentions = Population(facts["mentions"], "mention")

    def finding(kind: str, weight: Weight, row: engine.Row) -> Finding:
        search = _concordance(results, row["unit"], row.get("form"))
        numbers = {"row": row, "rose": row["shift"] > 0}
        return Finding(kind, weight, Population(row["mentions"], "mention"), numbers, search)

    # Each target is spoken of once, by the leading date if possible: its surest shift, or the figure's scale.
    tested = tables["usage_slopes"].dropna(subset="adjusted_p_value")
    sure = engine.records(tested.sort_values("adjusted_p_value", kind="stable"), role=TARGET, finding=True)
    shifts = _firsts("unit", sorted(sure, key=lambda row: row["dated_by"] != lead))
    shown = engine.records(tested, lexicon=facts["shown_lexicon"], dimension=facts["shown_dimension"])
    spoken_of = _firsts("unit", [*shifts, *shown, *engine.records(tested)])
    for place, row in enumerate(spoken_of):
        kind, weight = ("shift", DETAIL) if row["finding"] else ("no_shift", NOT_FOUND)
        yield finding(kind, weight if place else ANSWER, row)

    named = {*facts["never_mentioned"], *(row["unit"] for row in spoken_of)}
    if untested := [unit for unit in facts["targets"] if unit not in named]:
        kind = "no_sources" if facts["independence_assumed"] else "untested"
        numbers = picked(facts, "min_sites") | {"units": untested}
        yield Finding(kind, DETAIL if spoken_of else ANSWER, mentions, numbers)
    for place, row in enumerate(_firsts("form", engine.records(tables["usage_form_slopes"], finding=True))):
        yield finding("form_shift", DETAIL if shifts or place else ANSWER, row)

    for axis in facts["axes"]:
        if (dated := facts["dated_mentions"][axis]) < mentions.size:
            years = axis == PUBLISHED and facts["publication_window"]
            yield Finding("dated", NOTE, mentions, {"count": dated, "dated_by": axis, "years": years})
    if facts["never_mentioned"]:
        yield Finding("not_mentioned", NOTE, mentions, picked(facts, "never_mentioned"))
    yield from english_only(facts["english"])


def _firsts(column: str, rows: Sequence[engine.Row]) -> list[engine.Row]:
    """The first row for each value of the column."""
    firsts: dict[str, engine.Row] = {}
    for row in rows:
        firsts.setdefault(row[column], row)
    return list(firsts.values())


def _concordance(results: engine.Results, unit: str, form: str | None) -> Search:
    """Of a study's group or a `--term`, or of one of its forms."""
    study = recorded_study(results.run["manifest"])
    terms = [study_term(entry) for entry in study.get("terms", ()) if entry["group"] == unit]
    if not terms:
        [term] = typed_terms([form or unit])
        return Search.of(term=term.forms or term.name, language="en", concordance=True)
    patterns = (form and study.get("forms", {}).get(unit)) or {term.name: term.pattern for term in terms}
    pattern = "|".join(str(each) for name, each in patterns.items() if form in (None, name))
    return Search.of(pattern=pattern, language="en", concordance=True)
