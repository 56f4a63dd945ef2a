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
    "Batch",
    "CcauditError",
    "Chart",
    "Documents",
    "Findings",
    "InputError",
    "Lowest",
    "Measure",
    "Merged",
    "NotMeasured",
    "Results",
    "Rows",
    "Sum",
    "Unavailable",
    "__version__",
    "build",
    "cache",
    "check",
    "collect",
    "compare",
    "datasheet",
    "demo",
    "explore",
    "export",
    "field",
    "figure",
    "figure_names",
    "load",
    "lookup",
    "new_study",
    "probe",
    "rebuild",
    "register",
    "resources",
    "review",
    "search",
    "status",
    "verify",
]

if TYPE_CHECKING:
    from ccaudit.api.check import check
    from ccaudit.api.compare import compare
    from ccaudit.api.datasheet import datasheet
    from ccaudit.api.demo import demo
    from ccaudit.api.explore import explore
    from ccaudit.api.export import export
    from ccaudit.api.figure import figure
    from ccaudit.api.gathering import lookup, probe, review
    from ccaudit.api.load import load
    from ccaudit.api.machine import cache, resources
    from ccaudit.api.making import build, collect, new_study, rebuild, status, verify
    from ccaudit.api.search import search
    from ccaudit_audit.engine.batch import Batch
    from ccaudit_audit.engine.measure import Measure, register
    from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
    from ccaudit_audit.engine.results import Findings, NotMeasured, Results
    from ccaudit_audit.engine.user_field import field
    from ccaudit_audit.render.gallery import Chart, figure_names
    from ccaudit_core.text.documents import Documents

    __version__: str
else:
    # The libraries behind these names take seconds to load, so each is imported when it is first used.
    _MODULES = {
        "ccaudit.api.gathering": ("lookup", "probe", "review"),
        "ccaudit.api.machine": ("cache", "resources"),
        "ccaudit.api.making": ("build", "collect", "new_study", "rebuild", "status", "verify"),
        "ccaudit_audit.engine.batch": ("Batch",),
        "ccaudit_audit.engine.measure": ("Measure", "register"),
        "ccaudit_audit.engine.partials": ("Lowest", "Merged", "Rows", "Sum"),
        "ccaudit_audit.engine.results": ("Findings", "NotMeasured", "Results"),
        "ccaudit_audit.engine.user_field": ("field",),
        "ccaudit_audit.render.gallery": ("Chart", "figure_names"),
        "ccaudit_core.text.documents": ("Documents",),
    }

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'ccaudit' has no attribute {name!r}")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("ccaudit")
        module = next((each for each, names in _MODULES.items() if name in names), f"ccaudit.api.{name}")
        return getattr(importlib.import_module(module), name)

    def __dir__():
        return __all__
