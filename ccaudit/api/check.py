"""The release gate."""

from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from ccaudit.api.load import load
from ccaudit.argument_types import checked
from ccaudit.arguments import takes_options
from ccaudit.options.acting import CheckOptions
from ccaudit_audit.check.requirements import Outcome, Requirement, requirements_in
from ccaudit_audit.engine.results import Results
from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.readers.conditions import split_at_and
from ccaudit_core.runtime.progress import log


@dataclass(frozen=True, repr=False)
class Checked:
    outcomes: list[Outcome]

    @property
    def ok(self) -> bool:
        return all(each.passed for each in self.outcomes)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.outcomes)

    def __bool__(self) -> bool:
        """So that `assert ccaudit.check(...)` can fail."""
        return self.ok

    def __repr__(self) -> str:
        return "\n".join(map(str, self.outcomes))


@takes_options
def check(datasheet: PathLike | Results, **options: Unpack[CheckOptions]) -> Checked:
    """Test conditions on the facts of a finished datasheet: its folder, or the results themselves.

    A fact that is misspelt, was not measured or rests on something unseen fails. The result's `.ok` is true
    if every condition holds, and its `.table` has a row for each.
    """
    required = [
        Requirement.parse(each, "--require") for typed in options["require"] for each in split_at_and(typed)
    ]
    required += [each for path in options["require_files"] for each in requirements_in(path)]
    if not required:
        raise InputError(
            "Nothing to check. Give a condition, as --require 'overview.documents >= 1000'; "
            "--list shows the facts."
        )
    against = checked("against", options["against"], PathLike | Results | None)
    if against is not None and not any(each.change for each in required):
        log.warning(
            "No condition tests a change. Put change. or ratio. before a fact, "
            "as --require 'ratio.overview.documents >= 95%'."
        )
    new, old = _results(datasheet), None if against is None else _results(against)
    return Checked([each.judge(new, old, required) for each in required])


def _results(datasheet: PathLike | Results) -> Results:
    return datasheet if isinstance(datasheet, Results) else load(datasheet)
