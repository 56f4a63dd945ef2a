"""A language model's own tokenizer, named with `--tokenizer`, and its counts."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from ccaudit_audit.engine import Subject
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import locate
from ccaudit_core.net.resources import ResourceFile, hub_resource, obtain, user_file
from ccaudit_core.readers.user_files import text_of
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents, per_text

FILE_NAME = "tokenizer.json"
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def tokenizer_of(subject: Subject) -> ResourceFile | None:
    """The run's tokenizer, if it has one: a file, a model's folder, or a model's name on the Hub."""
    if (typed := subject.settings.tokenizer) is None:
        return None
    path = locate(typed)
    if path.is_dir():
        file = user_file(path / FILE_NAME)
    elif path.exists() or ".json" in path.name.lower() or not HUB_NAME.fullmatch(typed):
        file = user_file(typed)
    else:
        file = _from_the_hub(typed, subject.settings.offline)
    load_tokenizer(file)  # Refuses a wrong file before the pass.
    subject.resources.append(file)
    return file


def _from_the_hub(model: str, offline: bool) -> ResourceFile:
    try:
        return obtain(hub_resource("tokenizers", model, FILE_NAME), offline)
    except Unavailable:
        raise InputError(
            f"--tokenizer {model}: there is no such file, and no {FILE_NAME} of such a model could be had "
            f"from the Hugging Face Hub. Check the name and the network, set HF_TOKEN for a gated model, or "
            f"give the path of a {FILE_NAME}."
        ) from None


@lru_cache(maxsize=2)
def load_tokenizer(file: ResourceFile) -> Any:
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
    tokenizer = load_tokenizer(file)
    # One text at a time: a whole batch would start threads of its own, beside our workers.
    try:
        return [len(tokenizer.encode(text, add_special_tokens=False)) for text in documents.text]
    except Exception as error:
        raise InputError(
            f"{file.name}: the tokenizer fails on this corpus ({error}). Give another."
        ) from None


def model_tokens(documents: Documents, tokenizer: ResourceFile) -> Ints:
    return np.array(_counts(documents, tokenizer), np.int64)
