"""A document's page: where it is from, each stage's verdict with the values behind it, and its text."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import orjson

from ccaudit_audit.explore import labels
from ccaudit_audit.explore.address import KEY, Address
from ccaudit_audit.explore.index_search import reading_text
from ccaudit_audit.explore.indexing import AS_READ, READING, variant_reading
from ccaudit_audit.explore.session import Session
from ccaudit_audit.explore.thresholds import moved_verdict
from ccaudit_audit.search.passages import BlocklistEntries
from ccaudit_audit.search.query import Query
from ccaudit_core.errors import InputError
from ccaudit_core.filters.filter import Filter
from ccaudit_core.filters.on_field import rule_of
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.terms import Span

MAX_CHARACTERS_SHOWN = 300_000


class Piece(NamedTuple):
    """The template prints each, so that no corpus text is ever joined with markup here."""

    text: str
    is_marked: bool


class Line(NamedTuple):
    pieces: list[Piece]
    is_dropped: bool


def document_page(session: Session, address: Address) -> dict[str, Any]:
    key = address.get(KEY)
    is_key, index = re.fullmatch("[0-9a-f]{16}", key), session.index
    forms = index.read(np.flatnonzero(index.pages == np.uint64(int(key, 16)))) if is_key else []
    if not forms:
        raise InputError("No indexed document has the key in this address. Search for it again.")
    by_reading = {reading: form for form in forms for reading in form[READING]}
    page, in_corpus = by_reading[AS_READ], by_reading.get(variant_reading(session.subject.variant))
    fields = {name: [value] for name, value in orjson.loads(page["fields"]).items()}
    values = {each: index.field_values(in_corpus or page, each) for each in session.facets}
    for each in (one for rule in map(rule_of, session.subject.filters) if rule for one in rule.conditions):
        fields[each.field] = [", ".join(map(str, index.field_values(in_corpus or page, each.about))) or None]
    document = Documents.of([page["text"]], url=[page["url"]], captured=[page["captured"]], fields=fields)
    moved = moved_verdict(session, address, page)
    query = Query() if moved else session.query(address)

    def spans(text: str) -> list[Span]:
        documents = Documents.of([text])
        entries = BlocklistEntries(tuple(page["entry"])).spans(documents)[0] if page["entry"] else []
        return [*query.spans(documents)[0], *entries]

    with reading_text:
        filters = [(each, list(_verdicts(session, each, page, document))) for each in session.subject.filters]
        dropped = _dropped_lines(session, page, document)
        shown = page["text"][:MAX_CHARACTERS_SHOWN]
        final = in_corpus["text"][:MAX_CHARACTERS_SHOWN] if in_corpus and in_corpus is not page else None
        lines = _marked_lines(shown, spans(shown), dropped)
        final_lines = final and _marked_lines(final, spans(final))
    return {
        "back": Address(tuple(pair for pair in address.pairs if pair[0] != KEY)),
        "moved": moved,
        "page": page,
        "site": document.sites[0],
        "id": f"{page['id']:016x}",
        "fields": [
            (each.title or each.name, ", ".join(each.labels.get(str(one), str(one)) for one in own))
            for each, own in values.items()
            if own
        ],
        "side": labels.sides(session)[not page["is_kept"]],
        "reasons": labels.reasons(session, page["reason"]),
        "filters": filters,
        "lines": lines,
        "final_lines": final_lines,
        "dropped_lines": sum(line.is_dropped for line in lines),
        "characters_left_out": len(page["text"]) - len(shown),
    }


def _verdicts(
    session: Session, filter: Filter, page: dict[str, Any], document: Documents
) -> Iterator[dict[str, Any]]:
    for stage in filter.stages:
        is_judged, prefix = stage.name in page["judged_by"], f"{stage.name}/"
        failed, checks = [tag for tag in page["reason"] if tag.startswith(prefix)], []
        for check in stage.checks(document) if stage.checks and is_judged else ():
            tag = prefix + check.reason
            has_failed = tag in failed
            checks.append({"rule": labels.rule(session, tag), "has_failed": has_failed, **check._asdict()})
        reasons = [labels.rule(session, tag) for tag in failed]
        yield {"stage": stage.label, "is_judged": is_judged, "reasons": reasons, "checks": checks}


def _dropped_lines(session: Session, page: dict[str, Any], document: Documents) -> set[str]:
    stages = (stage for each in session.subject.filters if not each.for_comparison for stage in each.stages)
    return {
        line.strip()
        for stage in stages
        if stage.dropped_lines and stage.name in page["judged_by"]
        for line in stage.dropped_lines(document)
    } - {""}


def _marked_lines(text: str, spans: Sequence[Span], dropped: Container[str] = ()) -> list[Line]:
    """`dropped` holds lines without the spaces around them."""
    is_marked = bytearray(len(text))
    for start, end in spans:
        is_marked[start:end] = b"\1" * (end - start)
    marks, lines = iter(is_marked), []
    for line in text.splitlines(keepends=True):
        pieces = [Piece("".join(run), bool(mark)) for mark, run in groupby(line, lambda _: next(marks))]
        lines.append(Line(pieces, line.strip() in dropped))
    return lines
