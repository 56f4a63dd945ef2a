"""Draws made-up sentences from the demo's material."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import Any

import yaml

MATERIAL = Path(str(files("ccaudit_data") / "demo"))
_CHOICE = re.compile(r"\[([^\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def prose() -> dict[str, Any]:
    return dict(yaml.safe_load((MATERIAL / "prose.yaml").read_text(encoding="utf-8")))


def draw(templates: list[str], count: int, random: Random) -> list[str]:
    """So many different templates, each with its choices made."""
    return [_filled(template, random) for template in random.sample(templates, count)]


def _filled(template: str, random: Random) -> str:
    chosen = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), template)
    return _SLOT.sub(lambda slot: random.choice(prose()["words"][slot[1]]), chosen)


def paragraphs(sentences: list[str], random: Random) -> list[str]:
    """The sentences in a random order, three to a line."""
    shuffled = random.sample(sentences, len(sentences))
    return [" ".join(shuffled[start : start + 3]) for start in range(0, len(shuffled), 3)]
