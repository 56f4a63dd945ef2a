"""The probe's folder: `answers.jsonl` holds the settings and all that the model said."""

from dataclasses import dataclass

from upath import UPath

from ccaudit_audit.probe.questions import Quartet
from ccaudit_core.files.journal import Journal

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Answered(Quartet):
    answers: tuple[str, str, str, str]
    """In the order of `Questions.prompts`."""


def answers_journal(folder: UPath) -> Journal[Answered]:
    return Journal(folder / "answers.jsonl", "ccaudit-probe", FORMAT_VERSION, Answered)


def quartet_key(quartet: Quartet) -> tuple[int, str, str]:
    return quartet.round, quartet.first, quartet.second
