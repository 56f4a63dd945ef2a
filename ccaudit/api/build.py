"""`ccaudit.build`."""

from typing import Any, Unpack

import pandas as pd

from ccaudit.arguments import audit_settings, execution, takes_options
from ccaudit.options.collecting import BuildOptions
from ccaudit_collect.build.run import BuildSettings, build_ledger
from ccaudit_core.files.storage import PathLike
from ccaudit_core.filters.c4.rules import rule_set
from ccaudit_core.ledger import Ledger
from ccaudit_core.runtime.notebook import notebook_html


class Built(Ledger):
    """The corpus that `build` wrote."""

    @property
    def table(self) -> pd.DataFrame:
        """The documents that were read, and those in each variant."""
        counts = {"read": self.manifest["documents"], **self.manifest["variants"]}
        return pd.DataFrame(counts.items(), columns=["variant", "documents"])

    def __repr__(self) -> str:
        return "\n".join(f"{name:<12}{count:>14,} documents" for name, count in self.table.to_numpy())

    def _repr_html_(self) -> str:
        return notebook_html("", {str(self.folder): self.table})


@takes_options
def build(inputs: Any, corpus: PathLike, **options: Unpack[BuildOptions]) -> Built:
    """Judge every page of the inputs by C4's rules, and write them all to the folder `corpus`.

    `inputs` are WET, WARC or corpus files, folders or globs; or a `Dataset` or DataFrame.
    `rules` is "paper" (as Dodge et al. 2021 summarise them) or "released" (as Google's code ran them); the
    three thresholds default to the rule set's own. A stopped run goes on where it was. A folder built from
    other inputs or settings is refused unless `overwrite` is true.

    The result's `.table` counts the documents in `noclean`, `noblocklist` and `en`.
    """
    settings = BuildSettings(
        rule_set(options["rules"], options["min_english"], options["min_words"], options["min_sentences"]),
        options["blocklist"],
        audit_settings(options).reading,
        options["overwrite"],
    )
    given = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    return Built(**vars(build_ledger(given, corpus, settings, execution(options))))
