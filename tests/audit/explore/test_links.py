"""Every linked count of a datasheet, and every finding's search, against the documents that it finds."""

import json
import re
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

import httpx
import lxml.html
import pytest

import ccaudit
from ccaudit_audit.engine.finding import CONCERNS
from ccaudit_audit.explore.address import Address
from ccaudit_audit.explore.server import Explorer
from ccaudit_audit.explore.session import Session
from ccaudit_audit.measures.study.usage.sensitivity import QUESTIONS
from ccaudit_audit.render import gallery
from ccaudit_audit.render.composer import Composer
from ccaudit_audit.render.templates import Templates
from ccaudit_core.text.documents import Documents
from tests.audit.explore.test_counts import fetch, total
from tests.support.made_up_resources import TEST_ITEM, varied_pages
from tests.support.outputs import as_read
from tests.support.samples import write_corpus

GERMAN = "Die Kinder spielten am Tag {} draußen im Garten, und man sprach über die Tulpen."
WHOLE_NUMBER = r"(?<![\w.,])\d[\d,]*(?<!,)(?![\w%]|[.,]\d)"
A_SHARE = re.compile(rf"({WHOLE_NUMBER}) of (?:the )?({WHOLE_NUMBER})[^.(%]*(?:\(|, or )([\d.]+)%")
# A search finds a number that its sentence states beside the population, but for these kinds.
OF_THE_POPULATION = {"size", "dates", "marking_words", "language_stage", "form_shift", *QUESTIONS}
OF_MISSING_DOCUMENTS = {"log_disagrees", "unfinished", "short"}
STATED_AS_A_SHARE = {
    **dict.fromkeys(
        ("mostly_about", "many_topics"), lambda it: sum(row["share"] for row in it.numbers["topics"])
    ),
    "mostly_unclear": lambda it: it.numbers["unclear"],
    "largest_slice": lambda finding: finding.numbers["share"],
    "clusters": lambda finding: finding.numbers["share"][0],
}


def pages_of_the_trend(results, finding):
    """As the trend itself counts them, from the table of hits."""
    (row,) = finding.numbers.get("terms", [finding.numbers])
    own = f"unit == '{row['unit']}' and counted == 'pages' and stage == 'validated' and not capped"
    return results.tables["trend_series"].query(f"{own} and denominator == 'tokens'")["hits"].sum()


def uneven_pages():
    """No two populations are the same: some pages lack a URL, a date, a field or any text, or are German."""
    pages = varied_pages(240)
    pages += [{"text": GERMAN.format(n), "url": f"https://seite{n % 13}.de/"} for n in range(23)]
    pages += [{"text": f"Write to anna{n}@gmail.com, since {TEST_ITEM}."} for n in range(17)]
    pages += [{"text": " ", "url": f"https://blank.org/{n}"} for n in range(6)]
    for look_alike in ("mysite0.co.uk", "site0.co.uk.example.org", "www.site0.co.uk", "a.notco.uk"):
        pages += [page | {"url": f"https://{look_alike}/site0.co.uk"} for page in pages[40:43]]
    for page in pages:
        if (size := len(page["text"])) % 11:
            page |= {"size": size, "tags": [tag for tag in "ab" if size % ord(tag) < 40]}
    return pages


def demo(request, _):
    corpus = request.getfixturevalue("demo_corpus")
    return {"corpus": corpus, "variant": "en", "by": ["year", "identity"], "remove_if": "year < 2018"}


def pipeline(_, folder):
    """Some copies were kept and others removed, and the second of its three steps kept no removed text."""
    pages, parts = uneven_pages(), {"removed/1_short": [], "removed/2_words": [], "output": []}
    for number, page in enumerate(pages):
        if "grue" in page["text"] or number % 9 == 4:
            parts["removed/2_words"].append(page | {"filter_reason": "grue" if number % 2 else "lair"})
        else:
            parts["removed/1_short" if number % 7 == 3 else "output"].append(page)
    for name, part in parts.items():
        write_corpus(folder / name / "0.jsonl", part)
    left, steps = len(pages) + 11, []
    for dropped in (len(parts["removed/1_short"]), 11, len(parts["removed/2_words"])):
        left -= dropped
        steps.append({"name": "Step", "stats": {"dropped": dropped, "forwarded": left}})
    (folder / "logs").mkdir()
    (folder / "logs/stats.json").write_text(json.dumps(steps))
    return {"corpus": folder / "output", "excluded": folder / "removed", "by": ["size", "tags"]}


def what_ifs(_, folder):
    corpus = write_corpus(folder / "pages.jsonl", uneven_pages())
    return {"corpus": corpus, "filters": ["c4"], "remove_if": "size < 300", "by": "year"}


class Sheet(NamedTuple):
    session: Session
    """It answers as the search page does, in a tenth of the time."""
    explorer: Explorer
    page: lxml.html.HtmlElement
    sentences: list
    """Each finding, with its words."""

    def found(self, address):
        query = self.session.query(address)
        rows = self.session.search.rows(query)
        if not address.get("concordance"):
            return int(rows.sum())
        parts = (part["text"].to_pylist() for _, part in self.session.index.stream(rows.nonzero()[0], "text"))
        return sum(len(spans) for texts in parts for spans in query.spans(Documents.of(texts)))


@pytest.fixture(scope="module", params=[demo, pipeline, what_ifs])
def sheet(request, tmp_path_factory, made_up_resource_folder):
    with explored(
        request.param(request, tmp_path_factory.mktemp("linked")), made_up_resource_folder
    ) as sheet:
        yield sheet


@contextmanager
def explored(options, resource_folder):
    watching = patch.object(Explorer, "__init__", autospec=True, side_effect=Explorer.__init__)
    with pytest.MonkeyPatch.context() as changed:
        changed.setenv("CCAUDIT_RESOURCES", str(resource_folder))
        changed.setattr(gallery, "picture", lambda *_: None)  # Figures are slow, and hold no links.
        with watching as starting:
            explorer = ccaudit.explore(**options, workers=1, no_browser=True)
        with explorer:
            session = starting.call_args.args[1].session
            composer = Composer(session.results, Templates())
            findings = (each for text in composer.sections.values() for each in (*text.findings, *text.notes))
            yield Sheet(
                session,
                explorer,
                fetch(explorer, ""),
                [(each, as_read(composer, each)) for each in findings],
            )


def whole(text):
    return int(text.replace(",", ""))


def test_each_linked_count_finds_that_many(sheet):
    links = sheet.page.xpath("//td/a[starts-with(@href, 'search?')]")
    assert len(links) > 100
    for link in links:
        address = Address.of(httpx.URL(link.get("href")).params.multi_items())
        count, is_a_number = sheet.found(address), link.getparent().get("data-order")
        assert count == whole(link.text) if is_a_number else count > 0, str(address)


def test_each_findings_search_finds_its_number(sheet):
    searched = [(finding, sentence) for finding, sentence in sheet.sentences if finding.search]
    assert len(searched) > 10
    check_the_numbers(sheet, searched)


def test_every_main_finding_opens_its_documents(sheet):
    check_the_main_findings(sheet)


def test_the_findings_of_a_real_pipeline_open_their_documents(shared, made_up_resource_folder):
    options = {"corpus": shared / "pipeline-run/output", "excluded": shared / "pipeline-run/removed"}
    with explored(options, made_up_resource_folder) as sheet:
        check_the_main_findings(sheet)
        check_the_numbers(sheet, [each for each in sheet.sentences if each[0].search])
        assert "char_dup_ratio" not in [
            each.text for each in fetch(sheet.explorer, "search?variant=any").iter()
        ]


def test_findings_on_a_sample_of_what_ifs_open_their_documents(tmp_path, made_up_resource_folder):
    corpus = write_corpus(tmp_path / "pages.jsonl", uneven_pages())
    options = {"corpus": corpus, "filters": ["gopher"], "remove_if": "size < 300", "sample": 100}
    with explored(options | {"sections": ["agreement"]}, made_up_resource_folder) as sheet:
        found = {each.kind: each for each, _ in sheet.sentences}
        for kind, number in (("together", "removed_by_any"), ("sampled", "removed")):
            assert (
                0 < sheet.found(Address.of_search(found[kind].search)) == found[kind].numbers[number] <= 100
            )


def check_the_main_findings(sheet):
    """Any answer or concern could lead, so each needs a `search`, whether it leads here or not."""
    could_lead = [each for each, _ in sheet.sentences if each.weight.role in ("answer", *CONCERNS)]
    could_lead = [each for each in could_lead if each.kind not in OF_MISSING_DOCUMENTS]
    assert [(each.section, each.kind) for each in could_lead if not each.search] == []
    listed = sheet.page.xpath("//*[@id='main-findings']/following::ul[1]/li[.//a='More']")
    assert len(listed) >= 2
    for item in listed:
        (address,) = item.xpath(".//a[.='Documents']/@href")
        assert total(fetch(sheet.explorer, address)) > 0, item.text_content()
    in_the_appendix = set(sheet.page.xpath("//details[@class='appendix']//a/@href"))
    assert {f"search?{Address.of_search(each.search)}" for each in could_lead} <= in_the_appendix


def check_the_numbers(sheet, searched):
    for finding, sentence in searched:
        count, size = sheet.found(Address.of_search(finding.search)), finding.population.size
        stated = list(map(whole, re.findall(WHOLE_NUMBER, sentence)))
        if finding.kind in STATED_AS_A_SHARE:
            assert count / size == pytest.approx(STATED_AS_A_SHARE[finding.kind](finding)), sentence
        elif finding.kind in ("trend", "no_trend"):
            assert count == pages_of_the_trend(sheet.session.results, finding), sentence
        elif count == size:
            is_said = stated.count(size) > 1 or sentence.startswith(f"All {finding.population} ")
            assert finding.kind in OF_THE_POPULATION or is_said, sentence
        else:
            assert count in stated, sentence


def test_each_share_is_of_the_population_that_its_sentence_names(sheet):
    shares = [(*found, sentence) for _, sentence in sheet.sentences for found in A_SHARE.findall(sentence)]
    assert len(shares) > 5
    for part, size, percent, sentence in shares:
        rounding = 0.051 if "." in percent else 0.51
        assert 100 * whole(part) / whole(size) == pytest.approx(float(percent), abs=rounding), sentence
