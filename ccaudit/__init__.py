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
    from ccaudit.api.build import build
    from ccaudit.api.cache import cache
    from ccaudit.api.check import check
    from ccaudit.api.collect import collect
    from ccaudit.api.compare import compare
    from ccaudit.api.datasheet import datasheet
    from ccaudit.api.demo import demo
    from ccaudit.api.explore import explore
    from ccaudit.api.export import export
    from ccaudit.api.figure import figure
    from ccaudit.api.load import load
    from ccaudit.api.lookup import lookup
    from ccaudit.api.new_study import new_study
    from ccaudit.api.probe import probe
    from ccaudit.api.rebuild import rebuild
    from ccaudit.api.resources import resources
    from ccaudit.api.review import review
    from ccaudit.api.search import search
    from ccaudit.api.status import status
    from ccaudit.api.verify import verify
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
    _OUTSIDE_API = {
        "Batch": "ccaudit_audit.engine.batch",
        "Chart": "ccaudit_audit.render.gallery",
        "Documents": "ccaudit_core.text.documents",
        "Lowest": "ccaudit_audit.engine.partials",
        "Measure": "ccaudit_audit.engine.measure",
        "Merged": "ccaudit_audit.engine.partials",
        "NotMeasured": "ccaudit_audit.engine.results",
        "Rows": "ccaudit_audit.engine.partials",
        "Sum": "ccaudit_audit.engine.partials",
        "register": "ccaudit_audit.engine.measure",
        "Findings": "ccaudit_audit.engine.results",
        "Results": "ccaudit_audit.engine.results",
        "field": "ccaudit_audit.engine.user_field",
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
