"""Document what is in a web corpus and what was thrown out of it.

Each command of the `ccaudit` program is a function here. Start with `datasheet`:

    results = ccaudit.datasheet("corpus", out=None)
    results.tables["sites"]
    ccaudit.figure(results, "lengths")
"""

import importlib
from typing import TYPE_CHECKING

from ccaudit_core.errors import CcauditError, InputError, Unavailable

__all__ = [
    "CcauditError",
    "Findings",
    "InputError",
    "Results",
    "Unavailable",
    "__version__",
    "build",
    "collect",
    "compare",
    "datasheet",
    "demo",
    "export",
    "figure",
    "figure_names",
    "lookup",
    "new_study",
    "probe",
    "resources",
    "review",
    "search",
    "status",
    "verify",
]

if TYPE_CHECKING:
    from ccaudit.api.build import build
    from ccaudit.api.collect import collect
    from ccaudit.api.compare import compare
    from ccaudit.api.datasheet import datasheet
    from ccaudit.api.demo import demo
    from ccaudit.api.export import export
    from ccaudit.api.figure import figure
    from ccaudit.api.lookup import lookup
    from ccaudit.api.new_study import new_study
    from ccaudit.api.probe import probe
    from ccaudit.api.resources import resources
    from ccaudit.api.review import review
    from ccaudit.api.search import search
    from ccaudit.api.status import status
    from ccaudit.api.verify import verify
    from ccaudit_audit.engine.results import Findings, Results
    from ccaudit_audit.render.gallery import figure_names

    __version__: str
else:
    # The libraries behind these names take seconds to load, so each is imported when it is first used.
    _OUTSIDE_API = {
        "Findings": "ccaudit_audit.engine.results",
        "Results": "ccaudit_audit.engine.results",
        "figure_names": "ccaudit_audit.render.gallery",
    }

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'ccaudit' has no attribute {name!r}")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("ccaudit")
        return getattr(importlib.import_module(_OUTSIDE_API.get(name, f"ccaudit.api.{name}")), name)

    def __dir__():
        return __all__
