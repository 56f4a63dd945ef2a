"""Finds a text in a stretch of a document, allowing for words changed, added or dropped."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccaudit_core.text.arrays import Floats, Hashes, Ints, Mask, compiled, inlined

MAX_COST = 0.3
"""The share of a text's weight that a near match may lack."""
# Two edits are a large share of a few words. That is allowed where the rest of the item is there too.
MAX_COST_IF_SHORT, SHORT_WORDS = 0.5, 16
ADDED_WORD_COST = 0.5  # Of the text's average word.
GAP_WORDS = 40
"""How far the parts of an item may stand apart, beyond their own length."""

Costs = NDArray[np.float32]
Room = tuple[Floats, Ints]
"""For each diagonal, the cost so far and where its match began."""


class Parts(NamedTuple):
    """Every text that is sought: each spelling of a question, and each passage, choice and answer."""

    hashes: Hashes
    costs: Costs
    """For each word, its share of its text's weight."""
    offsets: Ints
    lengths: Floats
    evidence: Floats
    is_choice: Mask
    is_passage: Mask
    companions: Ints
    """For a question, the first of its item's other parts, and the part after their last."""


def align(
    sought: Hashes, costs: Costs, text: Hashes, first: int, starts: int, max_cost: float
) -> tuple[float, int, int]:
    """The least cost of finding `sought` in `text`, with its start and end; infinite if over `max_cost`.

    This is Sellers' edit distance, on the `starts` diagonals that begin at `first` and after.
    """
    return _align(sought, costs, text, first, starts, max_cost, _room(starts))


def _room(diagonals: int) -> Room:
    return np.empty(diagonals + 1), np.empty(diagonals + 1, np.int64)


@compiled
def _align(
    sought: Hashes, costs: Costs, text: Hashes, first: int, starts: int, max_cost: float, room: Room
) -> tuple[float, int, int]:
    added, (spent, began) = ADDED_WORD_COST / max(1, len(sought)), room
    for diagonal in range(starts + 1):
        spent[diagonal], began[diagonal] = 0, first + diagonal
    spent[starts] = np.inf
    for word in range(len(sought)):
        least, left = np.inf, np.inf
        for diagonal in range(starts):
            at = first + diagonal + word
            best, origin = spent[diagonal], began[diagonal]
            if at < 0 or at >= len(text) or text[at] != sought[word]:
                best += costs[word]
            if spent[diagonal + 1] + costs[word] < best:
                best, origin = spent[diagonal + 1] + costs[word], began[diagonal + 1]
            if left + added < best:
                best, origin = left + added, began[diagonal - 1]
            spent[diagonal], began[diagonal], left, least = best, origin, best, min(least, best)
        if least > max_cost + 1e-6:
            return np.inf, 0, 0
    cheapest = 0
    for diagonal in range(starts):
        if spent[diagonal] < spent[cheapest]:
            cheapest = diagonal
    return spent[cheapest], max(0, began[cheapest]), min(len(text), first + cheapest + len(sought))


def hopeful(parts: Parts, hashes: Hashes, offsets: Ints, proposed: Ints) -> Mask:
    """The rows that `confirm` might accept. The others lack too many words on all of their diagonals."""
    _mark_hopeful(parts, hashes, offsets, proposed, may_match := np.empty(len(proposed), np.bool_))
    return may_match


@compiled
def _mark_hopeful(parts: Parts, hashes: Hashes, offsets: Ints, proposed: Ints, may_match: Mask) -> None:
    sought, costs, bounds, companions = parts.hashes, parts.costs, parts.offsets, parts.companions
    for row in range(len(proposed)):
        document, question, lacking = proposed[row, 0], proposed[row, 1], 0.0
        begin, finish = bounds[question], bounds[question + 1]
        limit = _limit(finish - begin, companions[question, 1] > companions[question, 0]) + 1e-5
        for word in range(begin, finish):
            first, is_there = offsets[document] + proposed[row, 2] + word - begin, False
            for at in range(max(first, 0), min(first + proposed[row, 3], len(hashes))):
                is_there |= hashes[np.uint64(at)] == sought[word]
            lacking += 0.0 if is_there else costs[word]
            if lacking > limit:
                break
        may_match[row] = lacking <= limit


@inlined
def _limit(words: int, has_companions: bool) -> float:
    return MAX_COST_IF_SHORT if has_companions and words < SHORT_WORDS else MAX_COST


@inlined
def _place_companions(
    parts: Parts, question: int, text: Hashes, start: int, end: int, room: Room, places: Floats
) -> None:
    """`align`'s answer for each other part of the item whose question stands from `start` to `end`."""
    first, stop = parts.companions[question]
    reach = parts.offsets[stop] - parts.offsets[first] + 2 * (stop - first) + GAP_WORDS
    for part in range(first, stop):
        begin, finish = parts.offsets[part], parts.offsets[part + 1]
        # Choices and answers follow the question, but a passage may come before it.
        origin = max(0, start - reach) if parts.is_passage[part] else end
        limit = MAX_COST_IF_SHORT if parts.is_choice[part] else MAX_COST
        slack = (finish - begin) // 5
        sought, costs = parts.hashes[begin:finish], parts.costs[begin:finish]
        starts = end - origin + reach + slack
        cost, low, high = _align(sought, costs, text[origin:], -slack, starts, limit, room)
        places[part - first, 0] = cost if finish > begin else np.inf
        places[part - first, 1], places[part - first, 2] = origin + low, origin + high
    # Choices often differ in one word, so an edited choice must not be another choice.
    for one in range(stop - first):
        for other in range(stop - first):
            overlaps = places[one, 1] < places[other, 2] and places[other, 1] < places[one, 2]
            is_rival = one != other and parts.is_choice[first + one] and parts.is_choice[first + other]
            if is_rival and overlaps and places[one, 0] > 0 and places[other, 0] <= places[one, 0]:
                places[one, 0] = np.inf


def confirm(parts: Parts, hashes: Hashes, offsets: Ints, proposed: Ints) -> Floats:
    """From rows of (document, question, first diagonal, diagonals), what is found of each item.

    Each row of the answer holds: the question's cost; the words found and their evidence; the share of the
    item's weight that is lacking; the question's start and end; and how many words later its choices end.
    """
    found = np.full((len(proposed), 7), np.inf)
    first, stop = parts.companions[proposed[:, 1]].T
    # No part is sought further off than the question's own match, and the other parts' reach on both sides.
    others, question = parts.offsets[stop] - parts.offsets[first], proposed[:, 1]
    own = parts.offsets[question + 1] - parts.offsets[question] + proposed[:, 3]
    room = _room((own + 3 * others + 4 * (stop - first) + 2 * GAP_WORDS).max(initial=0))
    _confirm(parts, hashes, offsets, proposed, room, np.empty(((stop - first).max(initial=0), 3)), found)
    return found


@compiled
def _confirm(
    parts: Parts, hashes: Hashes, offsets: Ints, proposed: Ints, room: Room, places: Floats, found: Floats
) -> None:
    for row in range(len(proposed)):
        document, question, origin, starts = proposed[row]
        text = hashes[offsets[document] : offsets[document + 1]]
        first, stop = parts.companions[question]
        begin, finish, choices = parts.offsets[question], parts.offsets[question + 1], 0
        for part in range(first, stop):
            choices += parts.is_choice[part]
        limit = _limit(finish - begin, stop > first)
        sought, costs = parts.hashes[begin:finish], parts.costs[begin:finish]
        cost, start, end = _align(sought, costs, text, origin, starts, limit, room)
        if cost == np.inf:
            continue
        _place_companions(parts, question, text, start, end, room, places)
        present, choices_end = 0, 0.0
        for part in range(first, stop):
            if parts.is_choice[part] and places[part - first, 0] < np.inf:
                present, choices_end = present + 1, max(choices_end, places[part - first, 2] - end)
        # A choice or two can be there by chance.
        has_choices = present >= max(2, choices - 1)
        words, weight = parts.lengths[question], parts.evidence[question]
        lacking, is_within_passage = cost * weight, False
        for part in range(first, stop):
            missed = min(1.0, places[part - first, 0])
            low, high = places[part - first, 1], places[part - first, 2]
            if has_choices if parts.is_choice[part] else missed < 1:
                words += parts.lengths[part] * (missed < 1)
                weight, lacking = weight + parts.evidence[part], lacking + missed * parts.evidence[part]
                is_within_passage |= parts.is_passage[part] and low < (start + end) / 2 < high
        # A question is often made of its passage's words, so the passage itself can look like it.
        if weight > 0 and lacking <= MAX_COST * weight + 1e-6 and not (is_within_passage and cost > 0):
            found[row, 0], found[row, 1], found[row, 2] = cost, words, weight - lacking
            found[row, 3], found[row, 4], found[row, 5] = lacking / weight, start, end
            found[row, 6] = choices_end * has_choices
