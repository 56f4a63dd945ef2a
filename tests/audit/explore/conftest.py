import pytest

import ccaudit
from tests.support.browser import browser
from tests.support.made_up_resources import varied_pages
from tests.support.samples import write_corpus

__all__ = ["browser"]

HOSTILE = (
    '=1+1 <script>alert(1)</script><img src=x onerror=alert(2)> The "trellis" is in the garden with a tulip.'
)
ODD_TEXTS = [
    "The tulip_bed and the _tulip are not the word, and so it is with this page.",
    "_",
    "TULIP at the start, and at the end of the page there is a tulip",
    "Die Kinder spielten währenddessen draußen im Garten, und man sprach über die Tulpen.",
    "郁金香在花园里。",
    "",
]
SECTIONS = (
    *("sources", "capture_dates", "languages", "contamination", "personal_data", "funnel", "exclusions"),
    *("blocklist", "identity_pmi", "dialect", "losses", "clusters"),
)


@pytest.fixture(scope="package")
def records():
    pages = varied_pages(240)
    pages += [{"text": text, "url": f"https://odd.example.org/{n}"} for n, text in enumerate(ODD_TEXTS)]
    pages[3] = {
        "text": f"{HOSTILE}\nHome | About\n{pages[3]['text']}",
        "url": "https://hostile.example.org/<script>alert(3)</script>",
    }
    return [page | {"score": number % 50 / 10} if number % 7 else page for number, page in enumerate(pages)]


@pytest.fixture(scope="package")
def what_if_options(records, tmp_path_factory, made_up_resource_folder):
    folder = tmp_path_factory.mktemp("explored")
    for part in range(2):
        write_corpus(folder / f"pages/{part}.jsonl", records[part::2])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CCAUDIT_RESOURCES", str(made_up_resource_folder))
        yield {"corpus": folder / "pages", "filters": ["c4"], "remove_if": ["score < 3"], "workers": 1}


@pytest.fixture(scope="package")
def sheet_path(what_if_options):
    return what_if_options["corpus"].with_name("review.csv")


@pytest.fixture(scope="package")
def explorer(what_if_options, sheet_path):
    """Of a corpus with two what-if filters."""
    with ccaudit.explore(**what_if_options, sections=SECTIONS, review=sheet_path, no_browser=True) as running:
        yield running
