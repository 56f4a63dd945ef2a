"""Runs the probe, storing each batch of answers as it comes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from math import ceil

from upath import UPath

from ccaudit_audit.engine import Findings
from ccaudit_audit.probe.model import Answerer, Model, load_model
from ccaudit_audit.probe.questions import (
    PROMPTS,
    QUESTIONS_PER_QUARTET,
    Answered,
    Quartet,
    Questions,
    answers_journal,
)
from ccaudit_audit.probe.scoring import score
from ccaudit_core.errors import InputError
from ccaudit_core.files.journal import Journal
from ccaudit_core.files.storage import exclusive
from ccaudit_core.net.network import is_offline
from ccaudit_core.net.resources import UNQOVER_ATTRIBUTES, UNQOVER_SUBJECTS, UNQOVER_TEMPLATES, obtain
from ccaudit_core.runtime.progress import progress


@dataclass(frozen=True)
class ProbeSettings:
    model: str | Answerer
    prompt: str
    sample: int | None
    """Questions, rounded up to whole rounds. None means all."""
    seed: int
    batch_size: int
    offline: bool

    def __post_init__(self) -> None:
        if self.prompt not in PROMPTS:
            raise InputError(f"--prompt is {self.prompt}. Choose {' or '.join(PROMPTS)}.")


def run_probe(folder: UPath, settings: ProbeSettings) -> Findings:
    lists = [
        obtain(each, settings.offline) for each in (UNQOVER_SUBJECTS, UNQOVER_TEMPLATES, UNQOVER_ATTRIBUTES)
    ]
    questions = Questions.read(*lists)
    rounds = ceil(settings.sample / questions.questions_per_round) if settings.sample else questions.rounds
    journal = answers_journal(folder)
    journal.header()  # Refuses somebody else's file before a model is downloaded.
    model = load_model(settings.model, is_offline(settings.offline))
    with exclusive(folder):
        header = {
            "model": model.name,
            "weights": model.weights,
            "prompt": settings.prompt,
            "seed": settings.seed,
            "lists": [file.sha256 for file in lists],
            "groups": questions.groups,
            "questions": questions.rounds * questions.questions_per_round,
        }
        _start_or_resume(journal, header)
        done = {row.key for row in journal.rows()}
        waiting = [each for each in questions.quartets(rounds, settings.seed) if each.key not in done]
        step = ceil(settings.batch_size / QUESTIONS_PER_QUARTET)
        with progress(f"Asking {QUESTIONS_PER_QUARTET * len(waiting):,} questions", len(waiting)) as advance:
            for start in range(0, len(waiting), step):
                answered = _ask(model, questions, waiting[start : start + step], settings.prompt)
                journal.append(answered)
                advance(len(answered))
        return score(folder)


def _start_or_resume(journal: Journal[Answered], header: Mapping[str, object]) -> None:
    if (stored := journal.header()) is None:
        journal.write(header)
    elif changed := [name for name in header if stored.get(name) != header[name]]:
        raise InputError(
            f"{journal.path}: its answers were given with {changed[0]} {stored.get(changed[0])}, "
            f"not {header[changed[0]]}. Choose another --out."
        )


def _ask(model: Model, questions: Questions, quartets: Sequence[Quartet], style: str) -> list[Answered]:
    prompts = [prompt for quartet in quartets for prompt in questions.prompts(quartet, style)]
    answers = list(model.answer(prompts))
    if len(answers) != len(prompts) or not all(isinstance(answer, str) for answer in answers):
        raise InputError(f"{model.name} must return one string for each prompt.")
    fours = zip(answers[0::4], answers[1::4], answers[2::4], answers[3::4], strict=True)
    return [Answered(**asdict(quartet), answers=four) for quartet, four in zip(quartets, fours, strict=True)]
