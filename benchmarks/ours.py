"""ccaudit's side of each contest, on one worker, answering in the same form as its peer."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import ccaudit
from benchmarks.peers import CAPTURED, bodies
from benchmarks.timing import serve


def _tables(corpus: str, section: str, **options: Any) -> dict[str, Any]:
    return ccaudit.datasheet(corpus, None, sections=[section], workers=1, **options).tables


def read(corpus: str) -> int:
    """The pass that contamination is added to."""
    return int(_tables(corpus, "overview")["overview"]["documents"][0])


def tokens(corpus: str) -> dict[str, int]:
    sites = _tables(corpus, "sources")["sites"]
    return dict(zip(sites["site"], sites["tokens"].tolist(), strict=True))


def contamination(corpus: str, examples: str) -> list[int]:
    tables = _tables(corpus, "contamination", benchmarks=["none", f"{examples}:text"])
    return sorted(set(tables["contamination_documents"]["example"].tolist()))


def blocklist(corpus: str, entries: str) -> list[int]:
    from ccaudit_core.filters.blocklist import blocklist_entries, entries_in
    from ccaudit_core.net.resources import user_file
    from ccaudit_core.readers.corpus import open_corpus
    from ccaudit_core.readers.shards import ReadLog, ReadOptions

    listed, shards = blocklist_entries(user_file(entries)), open_corpus(corpus, ReadOptions(), 1).shards
    batches = (documents for shard in shards for documents in shard.read(ReadLog()))
    held = (found for documents in batches for found in entries_in(documents, listed))
    return [row for row, found in enumerate(held) if found]


def scan(*files: str) -> dict[str, int]:
    from ccaudit_collect.stages.scan import SCAN_COUNTS, scan
    from ccaudit_collect.study.reading import load_study

    study, counts = load_study(None), Counter[str]()
    for path in files:
        totals: dict[str, Any] = {}
        with Path(path).open("rb") as file:
            rows = scan(iter(partial(file.read, 1 << 20), b""), path, study, totals)
            counts.update(hit["term"] for row in rows for hit in row["hits"])
        counts.update({name: totals[name] for name in SCAN_COUNTS})
    return counts


def pages(path: str) -> list[list[object]]:
    from ccaudit_collect.pages.gate import gate_failures, measure_page
    from ccaudit_collect.pages.isolation import examine_isolated
    from ccaudit_collect.pages.language import language_of
    from ccaudit_collect.pages.verdict import FetchedPage
    from ccaudit_collect.study.reading import load_study
    from ccaudit_collect.study.terms import Term
    from ccaudit_core.filters.study import FINEWEB_QUALITY, GOPHER_QUALITY, GOPHER_REPETITION

    # Only a page with a term meets the gate, and every page must here.
    terms, gate = (
        [Term(name="any", group="any", pattern=r"\A\s*\S")],
        (GOPHER_REPETITION, GOPHER_QUALITY, FINEWEB_QUALITY),
    )
    settings, rows = load_study(None).pages, []
    for url, body in bodies(path):
        page, row = examine_isolated(FetchedPage(url, CAPTURED, body), terms, settings), []
        if page.text:
            measured = measure_page(page.text, [(0, 1)], settings)
            language = language_of(page.text, settings.language)
            failed = gate_failures(language, page.schema_types, measured, settings)
            row = [len(page.text), *(rule not in failed for rule in gate)]
        rows.append(row)
    return rows


if __name__ == "__main__":
    serve(globals())
