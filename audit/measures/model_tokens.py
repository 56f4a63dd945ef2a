"""A language model's own tokenizer, named with `--tokenizer`, and its counts."""

import os
import re
import shutil
from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ccaudit_audit.engine import Subject
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import locate
from ccaudit_core.net.resources import Resource, ResourceFile, obtain, user_file
from ccaudit_core.readers.user_files import text_of
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents, per_text

FILE_NAME = "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def tokenizer_of(subject: Subject) -> ResourceFile | None:
    """The run's tokenizer, if it has one: a file, a model's folder, or a model's name on the Hub."""
    if (typed := subject.settings.tokenizer) is None:
        return None
    path = locate(typed)
    if path.is_dir():
        file = user_file(path / FILE_NAME)
    elif path.exists() or ".json" in path.name.lower() or not _HUB_NAME.fullmatch(typed):
        file = user_file(typed)
    else:
        file = _from_the_hub(typed, subject.settings.offline)
    _load(file)  # Refuses a wrong file before the pass.
    subject.resources.append(file)
    return file


def _from_the_hub(model: str, offline: bool) -> ResourceFile:
    resource = Resource(
        model, f"tokenizers/{model}/{FILE_NAME}", "that of the model", fetch=partial(_download, model)
    )
    try:
        return obtain(resource, offline)
    except Unavailable:
        raise InputError(
            f"--tokenizer {model}: there is no such file, and no {FILE_NAME} of such a model could be had "
            f"from the Hugging Face Hub. Check the name and the network, set HF_TOKEN for a gated model, or "
            f"give the path of a {FILE_NAME}."
        ) from None


def _download(model: str, path: Path) -> str:
    """Returns the commit, which names the file's folder in the library's cache."""
    from huggingface_hub import hf_hub_download

    cached = Path(hf_hub_download(model, FILE_NAME, endpoint=os.environ.get("HF_ENDPOINT")))
    shutil.copyfile(cached, path)
    return cached.parent.name


@lru_cache(maxsize=2)
def _load(file: ResourceFile) -> Any:
    from tokenizers import Tokenizer

    content = text_of(file.read_bytes(), file.encoding, file.name)
    try:
        tokenizer = Tokenizer.from_str(content)
    except Exception:  # The library has no error class of its own.
        raise InputError(
            f"{file.name}: this is no tokenizer that can be read. Give a model's {FILE_NAME}."
        ) from None
    # A model's file may ask for any of these, and each would change the count.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    if getattr(tokenizer.model, "dropout", None):
        tokenizer.model.dropout = None
    return tokenizer


@per_text
def _counts(documents: Documents, file: ResourceFile) -> Iterable[int]:
    tokenizer = _load(file)
    # One text at a time: a whole batch would start threads of its own, beside our workers.
    try:
        return [len(tokenizer.encode(text, add_special_tokens=False)) for text in documents.text]
    except Exception as error:
        raise InputError(
            f"{file.name}: the tokenizer fails on this corpus ({error}). Give another."
        ) from None


def model_token_column(documents: Documents, tokenizer: ResourceFile | None) -> dict[str, Ints]:
    """The column `model_tokens`, or no column for a run without a tokenizer."""
    return {"model_tokens": np.array(_counts(documents, tokenizer), np.int64)} if tokenizer else {}
