"""The explorer's counts are those of `search` and of the datasheet."""

import csv
import io
import random
import shlex
from functools import cache

import httpx
import lxml.html
import pytest
from typer.testing import CliRunner

import ccaudit
from ccaudit.arguments import audit_settings
from ccaudit.cli import app
from ccaudit.options.declaring import declared
from ccaudit.options.filters import FilterOptions
from ccaudit_audit.explore import session
from ccaudit_audit.explore.address import Address
from ccaudit_audit.search.query import query_of
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.workers import Execution
from tests.audit.explore.conftest import SECTIONS
from tests.support.samples import write_corpus

WORDS = [
    "tulip",
    "TULIP",
    "tulip_bed",
    "the tulip",
    "grue lair",
    "tul*",
    "zork",
    "金",
    "郁金香",
    "über",
    "absent",
]
CLIENT = httpx.Client(timeout=60, trust_env=False)


def fetch(explorer, address):
    reply = CLIENT.get(explorer.address + address)
    assert reply.status_code == 200, reply.text
    return lxml.html.fromstring(reply.text)


def total(page):
    return int(page.get_element_by_id("total").text.split()[0].replace(",", ""))


def counting_as_search(options):
    """Counts with the query of `search`, on a corpus that is read once."""
    given = {each.name: options.get(each.name, each.default) for each in declared(FilterOptions)}

    @cache
    def read(where):
        subject = open_subject(options["corpus"], audit_settings(given | {"where": where}), Execution(1))
        return subject, [batch for source in subject.sources for batch in source.batches(ReadLog())]

    def count(typed):
        address = Address.of(httpx.URL(typed).params.multi_items())
        subject, batches = read(tuple(address.all("where")))
        return sum(len(query_of(address.search, subject).find(batch).pages) for batch in batches)

    return count


def walk_the_facets(explorer, options, starts):
    """Follows seeded facets from each start, and compares every count on the way."""
    chance, searched = random.Random(5), counting_as_search(options)
    for address in starts:
        for _ in range(2):
            page = fetch(explorer, address)
            assert total(page) == searched(address), address
            assert sum(int(each.text) for each in page.find_class("total")) == total(page)
            facets = [own.xpath(".//a") for own in page.xpath("//details[@class='facets']/details")]
            if links := [
                link for link in chance.choice(facets or [[]]) if "cluster=" not in link.get("href")
            ]:
                link = chance.choice(links)
                address = link.get("href")
                if "q=" not in address:  # With words, a stage's own text can give another count.
                    assert total(fetch(explorer, address)) == int(link.find_class("count")[0].text), address


def test_words_patterns_and_facets_of_a_what_if(explorer, what_if_options):
    starts = [f"search?q={word}" for word in WORDS] + [
        "search?q=^tulip&pattern=1&variant=any",
        "search?q=home&judged-by=blocklist",
        "search?q=tulip&reason=any",
        "search?entry=zork&identity=lesbian",
        "search?domain=example.org&language=unknown",
        "search?contaminated-by=cola_test",
        "search?personal=email&suffix=co.uk&year=2016",
        "search?dialect=aae&reason=too_few_sentences",
        "search?reason=c4_cleaning&only-reason=1",
        "search?url=hostile&url=odd.example",
        "search?q=TULIP&pattern=1&case-sensitive=1",
        "search?contaminated=1",
        "search?where=score+>%3D+2+and+identity+!%3D+lesbian&judged-by=blocklist",
    ]
    walk_the_facets(explorer, what_if_options, starts)


def test_a_collected_corpus_with_its_several_texts(demo_corpus):
    options = {"corpus": demo_corpus, "workers": 1}
    with ccaudit.explore(**options, sections=["funnel", "exclusions"], no_browser=True) as explorer:
        starts = ["q=adhd", "q=home", "q=home&variant=any", "q=the&reason=blocklist", "stage=quality_gate"]
        walk_the_facets(explorer, options, [f"search?{start}" for start in starts])
        first = fetch(explorer, "search?stage=quality_gate").xpath("//ul[@class='documents']//a/@href")[0]
        verdicts = fetch(explorer, first).find_class("verdicts")[0]
        assert verdicts.xpath("li[@class='removed']/strong/text()") == ["quality rules:"]
        assert verdicts.xpath("li[@class='removed']//td")


def test_every_operator_on_every_kind_of_field_counts_as_in_search(records, tmp_path):
    values = {
        "score": ([1, 2.5, "n/a", 4, 2.5], "2.5"),
        "word": (["x", "y", "1.10", "z"], "x,1.1"),
        "tags": ([[], ["x"], ["x", "y"], ["y"]], "x"),
        "marks": ([[], [1, 5], [3], [4, 5]], "3"),
        "is_good": ([True, False, False], "yes"),
        "sent": (["2018-05-01", "2019-04-25", "June 15, 2019", "2020-01-01"], "2019"),
    }
    pages = [
        page | {name: own[number % len(own)] for name, (own, _) in values.items() if number % 7}
        for number, page in enumerate(records[-40:])
    ]
    pages[0] = {"text": "A page with no URL."}
    typed = {name: value for name, (_, value) in values.items()}
    typed |= {"identity": "lesbian", "suffix": "com", "year": "2016", "detected_language": "en,unknown"}
    corpus = write_corpus(tmp_path / "pages.jsonl", pages)
    with ccaudit.explore(
        corpus, by=list(values), sections="overview", workers=1, no_browser=True
    ) as explorer:
        for name, value in typed.items():
            for sign in ("=", "!=", *(("<", "<=", ">", ">=") if value[0].isdigit() else ())):
                condition = f"{name} {sign} {value}"
                expected = ccaudit.search(corpus, where=condition, workers=1, limit=0).total
                assert total(fetch(explorer, f"search?{Address.of([('where', condition)])}")) == expected, (
                    condition
                )


def test_a_cluster_holds_what_search_finds_in_it(explorer, what_if_options, tmp_path):
    (tmp_path / "tables").mkdir()
    members = httpx.get(f"{explorer.address}tables/cluster_documents.csv", trust_env=False).content
    (tmp_path / "tables/cluster_documents.csv").write_bytes(members)
    found = ccaudit.search(**what_if_options, clusters=[1], datasheet=tmp_path, limit=0)
    assert total(fetch(explorer, "search?cluster=1")) == found.total > 0


def test_an_address_names_the_datasheets_tables_and_no_other_file(explorer, what_if_options, tmp_path):
    members = httpx.get(f"{explorer.address}tables/cluster_documents.csv", trust_env=False).content
    (listed := tmp_path / "members.csv").write_bytes(members)
    found = ccaudit.search(**what_if_options, id_file=listed, limit=0)
    assert total(fetch(explorer, "search?ids=tables/cluster_documents.csv")) == found.total > 0
    for refused in (f"ids={listed}", "plugin=my.py", "where=url+%3D+x"):
        assert CLIENT.get(f"{explorer.address}search?{refused}").status_code == 400


def test_a_list_and_an_id_must_both_hold(explorer):
    members = CLIENT.get(f"{explorer.address}tables/cluster_documents.csv").text
    one = next(csv.DictReader(io.StringIO(members)))["id"]
    assert total(fetch(explorer, f"search?ids=tables/cluster_documents.csv&id={one}")) == 1


def test_an_empty_list_finds_no_document(tmp_path):
    corpus = write_corpus(tmp_path / "pages.jsonl", ["One page.", "Another page."])
    options = {"sections": ["duplicates"], "review": tmp_path / "review.csv", "workers": 1}
    with ccaudit.explore(corpus, **options, no_browser=True) as explorer:
        assert total(fetch(explorer, "search?ids=tables/duplicate_documents.csv")) == 0


def test_a_pipelines_stages_and_the_printed_command(records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "kept/0.jsonl", records[:60])
    write_corpus(tmp_path / "gone/1_short/0.jsonl", records[60:75])
    reasons = [page | {"filter_reason": "ab"[number % 3 == 0]} for number, page in enumerate(records[75:105])]
    write_corpus(tmp_path / "gone/2_quality/0.jsonl", reasons)
    with ccaudit.explore(
        "kept", excluded="gone", sections=SECTIONS[5:7], workers=1, no_browser=True
    ) as explorer:
        links = {link.get("href"): link.text for link in fetch(explorer, "").xpath("//td/a")}
        assert links["search?judged-by=2_quality"] == "90"
        assert links["search?reason=2_quality%2Fb"] == "10"
        page = fetch(explorer, "search?q=of+the&reason=a")
    assert run_as_printed(page) == total(page) > 0


@pytest.mark.parametrize("concordance", ["", "1"])
def test_the_csv_file_has_every_row_and_no_formula(explorer, what_if_options, concordance):
    reply = httpx.get(f"{explorer.address}search.csv?q=trellis&concordance={concordance}", trust_env=False)
    rows = list(csv.DictReader(io.StringIO(reply.text)))
    listed = ccaudit.search(**what_if_options, terms="trellis", concordance=bool(concordance), limit=None)
    assert sorted(row["id"] for row in rows) == sorted(listed.documents["id"])
    assert [row["before"][:5] for row in rows if "=1+1" in row["before"]][:1] == ["'=1+1"]


def test_beyond_the_limit_a_seeded_sample_is_indexed_and_said_to_be(records, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "MAX_PAGES", 100)
    totals = []
    for name, pages in (("one", records), ("other", records[::-1])):
        corpus = write_corpus(tmp_path / f"{name}.jsonl", pages)
        with ccaudit.explore(corpus, sections=["overview"], workers=1, no_browser=True) as explorer:
            page = fetch(explorer, "search")
        assert f"a random {100 / len(records):.1%} of its pages" in page.text_content()
        totals.append(total(page))
    assert 70 < totals[0] == totals[1] < 130


def run_as_printed(page):
    program, *arguments = shlex.split(page.find(".//pre").text)
    printed = CliRunner().invoke(app, [arguments[0], "--count", "--workers", "1", *arguments[1:]])
    assert (program, printed.exit_code) == ("ccaudit", 0), printed.output
    return int(printed.stdout)


@pytest.mark.parametrize(
    "address",
    ["cluster=1", "ids=tables/cluster_documents.csv&q=the", "q=-?tulip&pattern=1", "q=%22the+tulip%22"],
)
def test_the_printed_command_runs_from_any_folder(explorer, address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = fetch(explorer, f"search?{address}")
    assert run_as_printed(page) == total(page) > 0


def test_each_domain_and_year_counts_what_it_finds_and_years_are_in_order(explorer):
    facets = {
        own.findtext("summary"): own.xpath(".//a")
        for own in fetch(explorer, "search").xpath("//details/details")
    }
    for link in (*facets["Domain"], *facets["Year of capture"]):
        assert total(fetch(explorer, link.get("href"))) == int(link.find_class("count")[0].text)
    years = [int(link[0].text) for link in facets["Year of capture"]]
    assert years == sorted(years) and len(years) > 2


def test_a_chip_takes_away_its_own_condition_alone(explorer):
    def chips(address):
        return {
            link.text: link.get("href") for link in fetch(explorer, address).xpath("//ul[@class='chosen']//a")
        }

    every = chips("search?where=score+>+1+and+score+<+4&where=score+>+1&personal=email&personal=ip&page=2")
    assert len(every) == 4
    for words, address in every.items():
        assert chips(address).keys() == every.keys() - {words}


def test_a_bad_pattern_keeps_the_form(explorer):
    reply = CLIENT.get(f"{explorer.address}search?q=(tulip&pattern=1&year=2016")
    page = lxml.html.fromstring(reply.text)
    assert (reply.status_code, page.forms[0].form_values()) == (
        400,
        [("year", "2016"), ("q", "(tulip"), ("pattern", "1"), ("variant", "")],
    )
    assert page.xpath("//p[@role='alert']")[0].text.endswith("untick “It is a regular expression”.")
