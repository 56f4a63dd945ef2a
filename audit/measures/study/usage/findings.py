"""Each question's answer for each target. Every finding that answers one has its `question` as a number."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.included.sentiment.terms import study_term, typed_terms
from ccaudit_audit.measures.study.usage.frames.findings import frame_findings
from ccaudit_audit.measures.study.usage.sensitivity import DATE, NOTHING, QUESTIONS
from ccaudit_audit.measures.study.usage.units import PUBLISHED, TYPED
from ccaudit_audit.stats.english import english_only
from ccaudit_core.ledger.reading import recorded_study

MAX_ANSWERS = 2
_LACKS = {"frequency": "frequency_in_trend", "intensity": "no_arousal", "breadth": "no_encoder"}


def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
    lead, mentions = facts["axes"][0], Population(facts["mentions"], "mention")
    estimates = engine.records(results.tables["usage_sensitivity"])
    answers = [row for row in estimates if row["changed"] == NOTHING]
    tested = [_answer(results, row, estimates) for row in answers if row["adjusted_p_value"] is not None]
    shifts = _firsts_first([each for each in tested if each.weight == CONTEXT])
    shifts.sort(key=lambda each: not each.numbers["row"]["finding"])
    shifts += _form_shifts(results, lead)
    unclear = [each for each in tested if each.weight == NOT_FOUND]
    frames = list(frame_findings(facts, results, lambda row: _documents(results, row)))
    if frames[0].kind == "code_shift" and not any(row["finding"] for row in answers):
        yield frames.pop(0)
    for place, each in enumerate([*shifts, *unclear, *_untested(results, answers)]):
        yield replace(each, weight=ANSWER) if place < max(1, min(len(shifts), MAX_ANSWERS)) else each
    yield from frames

    for row in (row for row in estimates if row["disagrees"]):
        [answer] = (
            each for each in answers if (each["unit"], each["question"]) == (row["unit"], row["question"])
        )
        yield Finding(
            "depends", DETAIL, mentions, {"row": row, "answer": answer}, _documents(results, answer)
        )
    for question in (question for question in QUESTIONS if question not in facts["shown"]):
        yield Finding(_LACKS[question], NOTE, mentions, {"question": question})
    for axis in facts["axes"]:
        if (dated := facts["dated_mentions"][axis]) < mentions.size:
            years = axis == PUBLISHED and facts["publication_window"]
            yield Finding("dated", NOTE, mentions, {"count": dated, "dated_by": axis, "years": years})
    if facts["never_mentioned"]:
        yield Finding("not_mentioned", NOTE, mentions, picked(facts, "never_mentioned"))
    yield from english_only(facts["english"])


def _firsts_first(findings: Sequence[Finding]) -> list[Finding]:
    """One of each question comes before a second of any."""
    firsts = {each.kind: each for each in reversed(findings)}
    return sorted(findings, key=lambda each: each is not firsts[each.kind])


def _answer(results: engine.Results, row: engine.Row, estimates: Sequence[engine.Row]) -> Finding:
    wanted = (row["unit"], row["question"], DATE)
    dated = (each for each in estimates if (each["unit"], each["question"], each["changed"]) == wanted)
    other = next((each for each in dated if each["low"] is not None), None)
    # The leading date dates fewer pages, so it can point the same way as the other and yet be unsure.
    is_likely = bool(
        other and other["finding"] and not other["disagrees"] and other["shift"] * row["shift"] > 0
    )
    numbers = {"row": row, "other": other, "is_likely": is_likely, "question": row["question"]}
    weight = CONTEXT if row["finding"] or is_likely else NOT_FOUND
    documents = Population(row["documents"], "English document")
    return Finding(row["question"], weight, documents, numbers, _documents(results, row))


def _form_shifts(results: engine.Results, lead: str) -> Iterator[Finding]:
    """Of a study's rival forms. Nothing says that several `--term` name one thing."""
    rows = engine.records(results.tables["usage_form_slopes"], finding=True)
    by_form = {row["form"]: row for row in sorted(rows, key=lambda row: row["dated_by"] == lead)}
    for row in (row for row in by_form.values() if row["unit"] != TYPED):
        search = _documents(results, row, row["form"])
        yield Finding("form_shift", CONTEXT, Population(row["mentions"], "mention"), {"row": row}, search)


def _untested(results: engine.Results, answers: Sequence[engine.Row]) -> Iterator[Finding]:
    untested = [row for row in answers if row["adjusted_p_value"] is None]
    # With an interval and no test, only the sources are missing.
    groups = [("no_sources", [row for row in untested if row["low"] is not None])]
    for question in QUESTIONS:
        groups.append(
            ("untested", [row for row in untested if row["low"] is None and row["question"] == question])
        )
    for kind, rows in (group for group in groups if group[1]):
        units, questions = (list(dict.fromkeys(row[name] for row in rows)) for name in ("unit", "question"))
        numbers = {"question": questions[0], "questions": questions, "units": units, "row": rows[0]}
        documents = Population(rows[0]["documents"], "English document")
        yield Finding(kind, DETAIL, documents, numbers, _documents(results, rows[0]))


def _documents(results: engine.Results, row: engine.Row, form: str | None = None) -> Search:
    """Those that an estimate rests on. For one of a unit's forms, its concordance."""
    year = "published_year" if row["dated_by"] == PUBLISHED else "year"
    where = f"{year} >= {row['first_year']} and {year} <= {row['last_year']}"
    listing = {"concordance": True} if form else {}
    return Search.of(**_sought(results, row["unit"], form), language="en", **listing, where=where)


def _sought(results: engine.Results, unit: str, form: str | None) -> dict[str, object]:
    """The option that finds a study's group or a `--term`, or one of its forms."""
    study = recorded_study(results.run["manifest"])
    terms = [study_term(entry) for entry in study.get("terms", ()) if entry["group"] == unit]
    if not terms:
        [term] = typed_terms([form or unit])
        return {"term": term.forms or term.name}
    patterns = (form and study.get("forms", {}).get(unit)) or {term.name: term.pattern for term in terms}
    return {"pattern": "|".join(str(each) for name, each in patterns.items() if form in (None, name))}
