from functools import partial

import pytest

import ccaudit
from tests.support.crawl_replica import Page, prose, write_crawl, write_study
from tests.support.file_server import serving

YEARS = (2019, 2020)
GERMAN = " ".join(
    f"Am {day}. Tag sprachen wir lange über ADHD, und die Kinder spielten währenddessen draußen im Garten."
    for day in range(1, 9)
)


@pytest.fixture(scope="package")
def crawl(tmp_path_factory):
    """Two years in which each page is planted to meet one fate."""
    root = tmp_path_factory.mktemp("made-up crawl é")
    write_crawl(
        root,
        2019,
        [
            [
                Page("https://kept.org/a", prose(1, "ADHD and autism")),
                Page("https://menu.org/a", prose(2), menu="Autism"),
                Page("https://shop.org/a", prose(3, "autism"), menu="Add to cart"),
                Page("https://plain.org/a", prose(4)),
                Page("https://short.org/a", "Too short to search for autism."),
            ],
            [
                Page("https://copy.org/a", prose(1, "ADHD and autism")[:-1]),
                Page("https://talk.org/forum/1", prose(5, "ADHD")),
                Page("https://german.org/a", GERMAN),
                Page("https://unlisted.org/a", prose(6, "sadness"), indexed=False),
            ],
            [Page(f"https://blog{n}.big.org/a", prose(10 + n, "sadness")) for n in range(4)]
            + [Page("https://thin.org/a", prose(7, "autism", sentences=2), menu=prose(8))],
        ],
    )
    write_crawl(
        root,
        2020,
        [
            [Page("https://kept.org/a", prose(1, "ADHD and autism")), Page("https://plain.org/b", prose(20))],
            [Page("https://=cmd.org/a", "=1+1 " + prose(21, "autism").split("\n", 3)[3] + "\n" + prose(22))],
        ],
    )
    (root / "blocklist.txt").write_text("family\n", encoding="utf-8")
    write_study(root / "study.yaml", YEARS, triage={"domain_cap": 2}, scan={"background_one_in": 1})
    return root


@pytest.fixture(scope="package")
def collect(crawl):
    """`ccaudit.collect` on the made-up crawl, unless told otherwise."""
    return partial(
        ccaudit.collect,
        study=crawl / "study.yaml",
        source=crawl,
        blocklist=crawl / "blocklist.txt",
        workers=1,
    )


@pytest.fixture(scope="package")
def clean(collect, tmp_path_factory):
    """The corpus of an undisturbed run."""
    corpus = tmp_path_factory.mktemp("clean") / "corpus"
    collect(corpus)
    return corpus


@pytest.fixture
def server(crawl):
    with serving(crawl) as running:
        yield running
