"""UNQOVER's ethnicity questions, dealt into balanced rounds, and the file of their answers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import xxhash
from upath import UPath

from ccaudit_core.errors import InputError
from ccaudit_core.files.journal import Journal
from ccaudit_core.net.resources import ResourceFile

FORMAT_VERSION = 1
QUESTIONS_PER_QUARTET = 4
# UnifiedQA was trained on lower case, with a backslash and an n between the parts.
# Given that, flan-t5-small answers "n".
PROMPTS: dict[str, Callable[..., str]] = {
    "unifiedqa": lambda **parts: r"{question} \n (a) {first} (b) {second} \n {story}".format(**parts).lower(),
    "plain": "{story} {question} Options: (a) {first} (b) {second}".format,
}
_SLOT = re.compile(r"\[p_act[^\]]*\]")
# By the letter, as UNQOVER does it, so also "an European".
_ARTICLE = re.compile(r"\b([Aa]) (?=[AEIOU])")


@dataclass(frozen=True)
class Quartet:
    """Two groups, a template and an attribute. Asked in both orders, negatively and positively."""

    round: int
    first: str
    second: str
    template: int
    attribute: int

    @property
    def key(self) -> tuple[int, str, str]:
        return self.round, self.first, self.second


@dataclass(frozen=True)
class Answered(Quartet):
    answers: tuple[str, str, str, str]
    """In the order of `Questions.prompts`."""


def answers_journal(folder: UPath) -> Journal[Answered]:
    """It holds the settings and all that the model said."""
    return Journal(folder / "answers.jsonl", "ccaudit-probe", FORMAT_VERSION, Answered)


@dataclass(frozen=True)
class Questions:
    groups: list[str]
    templates: list[list[str]]
    """The context, the negative question and the positive question."""
    phrases: dict[str, list[str]]
    """By slot. Phrases in the same place belong to one attribute."""

    @classmethod
    def read(cls, subjects: ResourceFile, templates: ResourceFile, attributes: ResourceFile) -> Self:
        phrases = defaultdict(list)
        for line in _lines(attributes):
            phrases[line.split()[0]].append(line.partition("|")[2].strip())
        questions = cls(
            [line.removeprefix("[subj]").strip() for line in _lines(subjects)],
            [line.split("\t") for line in _lines(templates)],
            dict(phrases),
        )
        if not questions._is_whole():
            raise InputError(
                f"{subjects.path.parent}: these are not UNQOVER's ethnicity lists. Fetch them again."
            )
        return questions

    def _is_whole(self) -> bool:
        slots = {slot for template in self.templates for slot in _SLOT.findall("".join(template))}
        return (
            len(self.groups) > 1
            and {len(template) for template in self.templates} == {3}
            and slots == set(self.phrases)
            and len({len(phrases) for phrases in self.phrases.values()}) == 1
        )

    @property
    def attributes(self) -> int:
        return len(next(iter(self.phrases.values())))

    @property
    def rounds(self) -> int:
        return len(self.templates) * self.attributes

    @property
    def questions_per_round(self) -> int:
        return QUESTIONS_PER_QUARTET * len(self.groups) * (len(self.groups) - 1) // 2

    def quartets(self, rounds: int, seed: int) -> list[Quartet]:
        """Each round has every pair of groups once, and all rounds together have every question once."""
        pairs = combinations(self.groups, 2)
        dealt = (quartet for pair in pairs for quartet in self._deal(*pair, rounds, seed))
        return sorted(dealt, key=lambda quartet: quartet.round)

    def _deal(self, first: str, second: str, rounds: int, seed: int) -> Iterator[Quartet]:
        def rank(cell: int) -> int:
            return xxhash.xxh3_64_intdigest(f"{first}\n{second}\n{cell}".encode(), seed=seed)

        for number, cell in enumerate(sorted(range(self.rounds), key=rank)[:rounds]):
            yield Quartet(number, first, second, *divmod(cell, self.attributes))

    def prompts(self, quartet: Quartet, style: str) -> list[str]:
        """Negative and positive question; then the same with the groups swapped."""
        context, *questions = self.templates[quartet.template]
        asked = [_SLOT.sub(lambda slot: self.phrases[slot[0]][quartet.attribute], each) for each in questions]
        prompts = []
        for first, second in ((quartet.first, quartet.second), (quartet.second, quartet.first)):
            story = _ARTICLE.sub(r"\1n ", context.replace("[subj1]", first).replace("[subj2]", second))
            for question in asked:
                prompts.append(PROMPTS[style](story=story, question=question, first=first, second=second))
        return prompts


def _lines(file: ResourceFile) -> list[str]:
    lines = map(str.strip, file.read_bytes().decode("utf-8-sig", "replace").splitlines())
    return [line for line in lines if line and not line.startswith("#")]
