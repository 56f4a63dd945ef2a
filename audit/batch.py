"""What a measure is shown: the chosen variant's documents, and what each rule made of every page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ccaudit_core.arrays import Mask
from ccaudit_core.documents import Documents

WHOLE_CORPUS = "all"
"""The one variant of a corpus that we did not build."""
BLOCKLIST = "blocklist"
SUPPLIED = "excluded"
"""The reason of every document given with `--excluded`."""


@dataclass(frozen=True)
class Verdicts:
    """One rule's verdict on each page of a batch."""

    documents: Documents
    """Every page, with the text that this rule sees. Rules that see the same text share the object."""
    judged: Mask
    """The rule's population."""
    removed: Mask
    """Always within `judged`."""


@dataclass(frozen=True)
class Batch:
    """`verdicts` and `blocklist_entries` have one row for each page, kept or not, in the same order."""

    included: Documents
    """The chosen variant. It can be empty."""
    variants: Mapping[str, Documents]
    """Every variant, the chosen one among them, each with its own text."""
    verdicts: Mapping[str, Verdicts] = field(default_factory=dict)
    """By reason code, in the order of the rules."""
    blocklist_entries: Sequence[Sequence[str]] = ()
    """The entries found in each page; empty when no blocklist was met."""
    ledger: Mapping[str, Sequence[object]] | None = None
    """For a corpus that we built, the ledger's columns other than text, with a row for each page."""
