"""What a DataTrove run counted for itself, in the stats.json of its logs."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from upath import UPath

from ccaudit_core.runtime.progress import log

_PLACES = ("stats.json", "logs/stats.json", "logs/*/stats.json", "logs/*/*/stats.json")
_FOLDERS_UP = 2  # FineWeb's script writes to base_processing/removed, and logs to logs/base_processing/DUMP.


class Step(NamedTuple):
    """One that can remove documents."""

    name: str
    judged: int
    removed: int
    reasons: Mapping[str, int]
    lines_read: int
    lines_removed: Mapping[str, int]
    """By reason, the lines that it edited out of documents."""


def find_steps(removed_text: UPath) -> tuple[Step, ...]:
    """From the nearest logs. The runs of one pipeline on several dumps are added up."""
    for folder in list(removed_text.parents)[:_FOLDERS_UP]:
        runs: dict[tuple[str, ...], list[list[tuple[str, Counter[str]]]]] = {}
        for file in sorted(file for place in _PLACES for file in folder.glob(place)):
            if steps := _filtering_steps(file):
                runs.setdefault(tuple(name for name, _ in steps), []).append(steps)
        if len(runs) > 1:
            log.warning("%s holds the logs of several pipelines, so no stats.json is compared.", folder)
            return ()
        for names, same in runs.items():
            totals = [sum((run[place][1] for run in same), Counter()) for place in range(len(names))]
            return tuple(map(_step, names, totals))
    return ()


def _filtering_steps(file: UPath) -> list[tuple[str, Counter[str]]]:
    try:
        steps = [
            (str(step["name"]), _totals(step["stats"])) for step in json.loads(file.read_text("utf-8-sig"))
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        log.warning("%s is not a whole stats.json of DataTrove, so it is not compared.", file)
        return []
    return [(_plain_name(name), counts) for name, counts in steps if counts["forwarded"] or counts["dropped"]]


def _totals(stats: Mapping[str, Any]) -> Counter[str]:
    return Counter(
        {name: int(each["total"] if isinstance(each, dict) else each) for name, each in stats.items()}
    )


def _plain_name(name: str) -> str:
    """DataTrove writes "🔻 - FILTER: 🥇 Gopher Quality"."""
    return re.sub(r"^\W+", "", name.partition(":")[2] or name).strip() or "unnamed step"


def _step(name: str, counts: Counter[str]) -> Step:
    def starting(prefix: str) -> dict[str, int]:
        return {key.removeprefix(prefix): counts[key] for key in sorted(counts) if key.startswith(prefix)}

    removed = counts["dropped"]
    judged = removed + counts["forwarded"]
    return Step(name, judged, removed, starting("dropped_"), counts["line-total"], starting("line-filter-"))


def steps_giving(reasons: set[str], steps: Sequence[Step]) -> list[int]:
    """The places of the steps that could have removed documents for these reasons, or for none."""
    return [
        place
        for place, step in enumerate(steps)
        if step.removed and (reasons <= set(step.reasons) if reasons else not step.reasons)
    ]
