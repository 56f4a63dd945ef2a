"""`ccaudit.load`."""

from collections.abc import Sequence

from ccaudit.arguments import takes_options
from ccaudit_audit.engine.plugins import Plugin, with_plugins
from ccaudit_audit.engine.results import Results
from ccaudit_audit.render.loading import load_results
from ccaudit_core.files.storage import PathLike


@takes_options
def load(folder: PathLike, *, plugins: Sequence[Plugin] = ()) -> Results:
    """The whole results of a finished datasheet or comparison, to restyle its figures without a run.

    A plug-in's tables and facts are always there. Name it in `plugins` to draw its figure too.
    """
    return load_results(folder, with_plugins(plugins))
