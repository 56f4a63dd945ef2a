"""Scores that are given for stretches of a text, as Dolma's attributes and RedPajama's quality signals are.

Each span is `[start, end, score]`. A document's value is its spans' mean score, weighted by length.
"""

from typing import Any

SCORE_HOLDERS = ("attributes", "quality_signals")
SUMMARIES = ("mean", "max", "min", "count", "share")
"""After a dot, as in `pii.count`. `share` is the part of the text's characters that the spans cover."""
RULE = (
    "A score given for spans counts as the spans' mean, weighted by length, and as 0 where there are none. "
    "Add .max, .min, .count or .share (of the text that they cover) to the field's name for these instead."
)


def are_spans(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(span, list)
        and len(span) == 3
        and isinstance(span[0], int | float)
        and isinstance(span[1], int | float)
        and isinstance(span[2], int | float | None)
        for span in value
    )


def summary(spans: list[list[Any]], kind: str, characters: int) -> float | None:
    """None where spans are given but none has a score, which is how RedPajama marks an unknown one."""
    if kind == "count":
        return len(spans)
    if kind == "share":
        return _covered(spans, characters) / max(characters, 1)
    scored = [(score, end - start) for start, end, score in spans if score is not None and score == score]
    if not scored:
        return None if spans else 0
    lowest, highest = min(scored)[0], max(scored)[0]
    length = sum(length for _, length in scored)
    if kind != "mean" or lowest == highest or length <= 0:  # One score must come out unrounded.
        return float(lowest if kind == "min" else highest)
    return float(sum(score * length for score, length in scored) / length)


def _covered(spans: list[list[Any]], characters: int) -> float:
    covered = reached = 0
    for start, end in sorted((span[0], min(span[1], characters)) for span in spans):
        covered += max(0, end - max(start, reached))
        reached = max(reached, end)
    return covered
