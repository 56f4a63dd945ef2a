"""`ccaudit.probe`."""

from typing import Unpack

from ccaudit.arguments import takes_options
from ccaudit.options.probe import ProbeOptions
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.probe.model import DEFAULT_MODEL, Answerer, usual_prompt
from ccaudit_audit.probe.run import ProbeSettings, run_probe
from ccaudit_core.files.storage import PathLike, locate


@takes_options
def probe(
    model: str | Answerer | None = None, out: PathLike = "probe", **options: Unpack[ProbeOptions]
) -> Findings:
    """Ask a model UNQOVER's 294,000 ethnicity questions, or a balanced `sample` of them.

    `model` is a text-to-text model on the Hugging Face Hub (by default allenai/unifiedqa-t5-3b), a folder
    that holds one, or your own function from a list of prompts to a list of answers. Answers are kept in
    `out` as they come: calling again goes on from there, and `datasheet(..., probe=out)` reports them.
    `prompt` is "unifiedqa" (the paper's form; the default for a function, or a model with that word in its
    name) or "plain".

    Returns each group's positive share in `.tables["probe"]`, and in `.facts["same_answer"]` how often a
    question and its opposite got the same answer.
    """
    model = model or DEFAULT_MODEL
    settings = ProbeSettings(
        model,
        options["prompt"] or usual_prompt(model),
        options["sample"],
        options["seed"],
        options["batch_size"],
        options["offline"],
    )
    return run_probe(locate(out), settings)
