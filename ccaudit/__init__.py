"""Document what is in a web corpus and what was thrown out of it."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    try:
        return getattr(importlib.import_module(f"ccaudit.api.{name}"), name)
    except ModuleNotFoundError:
        raise AttributeError(name) from None
