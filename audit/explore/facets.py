"""The ways to narrow a search: by what the filters did, and by each field."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import orjson

from ccaudit_audit.explore import labels
from ccaudit_audit.explore.address import Address
from ccaudit_audit.explore.index import NO_ITEM, NO_VALUE, Tag
from ccaudit_audit.explore.session import Session
from ccaudit_audit.fields.origin import Year
from ccaudit_audit.search.query import SHORT_FORMS, Query
from ccaudit_audit.stats.bands import number_text, round_cuts
from ccaudit_core.fields import Field, Kind, OwnField
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.readers.conditions import ORDERS, Condition, as_number
from ccaudit_core.text.arrays import Floats, Mask

VALUES_A_FACET = 10
FEWEST_CUTS = 4
_OF_RULES = ("stage", "reason", "entry", "cluster")


class FacetValue(NamedTuple):
    label: str
    documents: int
    address: Address


class Facet(NamedTuple):
    title: str
    values: list[FacetValue]
    more: int = 0
    is_offensive: bool = False
    years: tuple[str, list[int]] | None = None
    """For choosing a range: the field's name in a condition, and its values."""


def facets(session: Session, address: Address, query: Query, found: Mask) -> list[Facet]:
    sliced = session.index.of_the_same_pages(found) & session.search.readings(query)[1]
    of_rules = (_of_a_rule(session, address, name, found) for name in _OF_RULES if not address.all(name))
    of_fields = (_of_a_field(session, address, each, found, sliced) for each in session.facets)
    return [each for each in (*of_rules, *of_fields) if each.values]


def _of_a_rule(session: Session, address: Address, name: str, found: Mask) -> Facet:
    # An entry counts only where it removed the page.
    among = found & session.index.tag("stage").holding([BLOCKLIST]) if name == "entry" else found
    commonest, more = session.index.tag(name).commonest(among, VALUES_A_FACET)
    values = []
    for value, documents in commonest:
        there = address.changed(name, labels.reason_code(session, value) if name == "reason" else value)
        values.append(FacetValue(labels.facet_label(session, name, value), documents, there))
    return Facet(labels.TITLES[name], values, more, name in ("entry", "cluster"))


def _of_a_field(session: Session, address: Address, field: Field, found: Mask, sliced: Mask) -> Facet:
    tag, is_ours = session.index.field_tag(field), not isinstance(field, OwnField)
    name = session.subject.corpus.name_for_ours(field.name) if is_ours else field.name
    option = next((each for each, short in SHORT_FORMS.items() if is_ours and short == field.name), None)

    def narrowed(value: object, documents: int) -> FacetValue:
        typed = field.no_value if value is None else str(value)
        assert typed is not None
        condition = Condition(name, "=", (typed,), is_quoted=typed == value and typed[:1].isdigit())
        there = address.changed(option, typed) if option else address.changed("where", *where, condition)
        return FacetValue(field.labels.get(typed, typed), documents, there)

    where = address.all("where")
    unlisted = [NO_ITEM] if field.no_value else [NO_ITEM, NO_VALUE]
    commonest, more = tag.commonest(found if option else sliced, VALUES_A_FACET, unlisted)
    is_numeric = field.kind is not Kind.TEXT and np.isfinite(tag.as_numbers).sum() >= len(tag.values) - 2
    held = tag.as_numbers[tag.numbers[sliced[tag.rows]]] if is_numeric else np.empty(0)
    held = held[np.isfinite(held)]
    years = np.unique(held).astype(int).tolist() if isinstance(field, Year) else []
    choices = (name, years) if len(years) > 1 else None
    if more and len(held):
        bands = [
            FacetValue(words, count, address.changed("where", *where, band))
            for words, band, count in _bands(name, tag, held, sliced)
        ]
        return Facet(field.title or name, [each for each in bands if each.documents], years=choices)
    if len(held):
        commonest.sort(key=lambda each: as_number(orjson.loads(each[0])) or 0)
    values = [narrowed(orjson.loads(value), documents) for value, documents in commonest]
    is_chosen = (
        address.all(option) if option else any(each.address.all("where")[-1] in where for each in values)
    )
    return Facet(field.title or name, [] if is_chosen else values, more, years=choices)


def _bands(name: str, tag: Tag, held: Floats, among: Mask) -> Iterator[tuple[str, str, int]]:
    """Each in words and as a condition, with its documents."""
    cuts = round_cuts(np.percentile(held, range(101)).tolist(), FEWEST_CUTS)
    for low, high in pairwise([None, *cuts, None]):
        limits = {sign: cut for sign, cut in ((">=", low), ("<", high)) if cut is not None}
        within = [tag.where(ORDERS[sign](tag.as_numbers, cut)) for sign, cut in limits.items()]
        parts = [f"{sign} {number_text(cut)}" for sign, cut in limits.items()]
        documents = int(np.all([among, *within], axis=0).sum())
        yield ", ".join(parts), " and ".join(f"{name} {each}" for each in parts), documents
