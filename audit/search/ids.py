"""Our id is a hash of URL and text, so a page has one for each stage of cleaning."""

from ccaudit_audit.engine.batch import Batch
from ccaudit_core.text.arrays import Hashes


def id_forms(batch: Batch) -> list[Hashes]:
    """Every id under which a table or a search can list each page of the batch."""
    forms = [batch.pages.ids]
    if batch.ledger is not None:
        for name, documents in batch.variants.items():
            form = batch.pages.ids.copy()
            form[[row for row, member in enumerate(batch.ledger[f"in_{name}"]) if member]] = documents.ids
            forms.append(form)
    return forms
