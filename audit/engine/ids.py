"""Our id is a hash of URL and text, so a page has one for each stage of cleaning."""

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_core.text.arrays import Hashes


def id_forms(batch: Batch) -> list[Hashes]:
    """Every id under which a table or a search can list each page of the batch."""
    forms, ledger = [batch.pages.ids], batch.ledger or {}
    for name in (name for name in batch.variants if f"in_{name}" in ledger):
        form = batch.pages.ids.copy()
        form[np.array(ledger[f"in_{name}"], np.bool_)] = batch.variants[name].ids
        forms.append(form)
    return forms
