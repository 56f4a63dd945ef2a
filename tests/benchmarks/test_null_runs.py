"""A quick part of `python -m benchmarks.null_runs`, on made-up pages."""

import numpy as np

from benchmarks.null_runs import announced, trials
from ccaudit_core.text.documents import Documents
from tests.support import planted_removals as planted


def test_null_runs_find_nothing_and_a_planted_effect_is_found():
    pages = planted.pages(1500, 500)
    texts = [page["text"].replace("lesbian", "women") for page in pages]
    kinds = trials(Documents.of(texts, url=[page["url"] for page in pages]))
    del kinds["by language"]  # All these pages are English.
    found = {
        name: [word for seed in range(3) for word in announced(*trial(np.random.default_rng(seed)), False)]
        for name, trial in kinds.items()
    }
    assert "woman" in found.pop("planted")
    assert not any(found.values()), found
