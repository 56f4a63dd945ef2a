import pytest

import ccaudit
from tests.support.page_material import COLLECTION_SECTIONS


@pytest.fixture(scope="package")
def demo_datasheet(demo_corpus):
    """The results of the sections on the collection, and the folder that they were written to."""
    out = demo_corpus.with_name("datasheet")
    return ccaudit.datasheet(demo_corpus, out, sections=COLLECTION_SECTIONS, workers=1), out
