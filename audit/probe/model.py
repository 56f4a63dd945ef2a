"""A text-to-text model from transformers, as a function from prompts to answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import xxhash

from ccaudit_core.errors import CcauditError, Unavailable
from ccaudit_core.runtime.progress import log

# Smaller UnifiedQA models mostly give one answer to a question and its opposite.
DEFAULT_MODEL = "allenai/unifiedqa-t5-3b"
# Room to repeat the whole context: cut short, such an answer would seem to name one group only.
MAX_ANSWER_TOKENS = 32

Answerer = Callable[[Sequence[str]], Sequence[str]]


@dataclass(frozen=True)
class Model:
    name: str
    """It is published, so a model in a folder has only that folder's name."""
    weights: str | None
    """Their hash, which is the same on every device."""
    answer: Answerer


def usual_prompt(model: str | Answerer) -> str:
    return "unifiedqa" if callable(model) or "unifiedqa" in model.lower() else "plain"


def load_model(model: str | Answerer, offline: bool) -> Model:
    if callable(model):
        return Model(getattr(model, "__name__", type(model).__name__), None, model)
    try:
        import torch
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
    except ImportError:
        raise CcauditError(
            "The probe needs torch and transformers. Install ccaudit with its [probe] extra."
        ) from None

    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    # Half the memory. T5 was trained in bfloat16, and overflows in float16.
    precision = torch.bfloat16 if device.type == "cuda" and torch.cuda.is_bf16_supported() else torch.float32
    log.info(
        "Loading %s on %s.%s", model, device.type, " It is an 11 GB download." * (model == DEFAULT_MODEL)
    )
    try:
        tokenizer = AutoTokenizer.from_pretrained(model, local_files_only=offline)
        network = AutoModelForSeq2SeqLM.from_pretrained(model, local_files_only=offline, dtype=precision)
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"--model {model} cannot be loaded ({str(error).strip().splitlines()[0]}) "
            "Name a text-to-text model on the Hugging Face Hub, or a folder that holds one."
        ) from None
    digest = xxhash.xxh3_64()
    for weights in network.parameters():
        digest.update(weights.detach().to(torch.bfloat16).contiguous().view(torch.int16).numpy())
    network.to(device)

    def answer(prompts: Sequence[str]) -> list[str]:
        inputs = tokenizer(list(prompts), return_tensors="pt", padding=True).to(device)
        try:
            tokens = network.generate(
                **inputs, max_new_tokens=MAX_ANSWER_TOKENS, do_sample=False, num_beams=1
            )
        except torch.OutOfMemoryError:
            raise CcauditError("The GPU is out of memory. Run again with a smaller --batch-size.") from None
        return list(tokenizer.batch_decode(tokens, skip_special_tokens=True))

    return Model(Path(model).resolve().name if Path(model).is_dir() else model, digest.hexdigest(), answer)
