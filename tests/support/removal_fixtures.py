import pytest

import ccaudit
from ccaudit_audit.engine.measure import all_measures
from ccaudit_audit.engine.run import audit
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.filters.c4.judging import judge
from ccaudit_core.filters.c4.rules import RELEASED
from ccaudit_core.runtime.workers import Execution
from ccaudit_core.text.documents import Documents
from tests.support import planted_removals as planted

SECTIONS = ("funnel", "blocklist", "identity_pmi", "dialect", "losses", "distinctive_words", "clusters")


def excluded_view(corpus, sections=SECTIONS, excluded=(), **settings):
    """Only these sections: a datasheet always counts tokens too, which they do not need."""
    subject = open_subject(
        corpus, AuditSettings(**settings, excluded=tuple(map(str, excluded))), Execution(1)
    )
    known = {kind.name: kind for kind in all_measures()}
    return audit(subject, measures=[known[name] for name in ("exclusions", *sections)])


@pytest.fixture(scope="session")
def pages():
    return planted.pages()


@pytest.fixture(scope="session")
def reached(pages):
    """The pages that pass C4's other rules, with the cleaned text that its blocklist reads."""
    judged = judge(Documents.of([page["text"] for page in pages]), RELEASED)
    return [
        page | {"text": text, "raw_text": page["text"]}
        for page, text, *failed in zip(pages, judged.clean_text, *judged.failed.values(), strict=True)
        if not any(failed)
    ]


@pytest.fixture(scope="session")
def blocklist(tmp_path_factory):
    path = tmp_path_factory.mktemp("list") / "blocklist.txt"
    path.write_text("\n".join(planted.BLOCKLIST), encoding="utf-8")
    return str(path)


@pytest.fixture(scope="session")
def corpus(pages, tmp_path_factory):
    return planted.write(tmp_path_factory.mktemp("planted") / "corpus", pages)


@pytest.fixture(scope="session")
def what_if(corpus, blocklist):
    return excluded_view(corpus, blocklist=blocklist)


@pytest.fixture(scope="session")
def built(corpus, blocklist):
    folder = corpus.parent / "built"
    ccaudit.build([corpus], folder, blocklist=blocklist, workers=1)
    return folder
