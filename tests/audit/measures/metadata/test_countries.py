import gzip
import ipaddress
import shutil
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import maxminddb
import pytest
from warcio import ArchiveIterator

from ccaudit_audit.measures.geography import CountryDatabase, cdn_of, cdn_ranges, parse_address
from ccaudit_audit.render.gallery import figure
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import user_file
from tests.support.legibility import label_faults
from tests.support.made_up_resources import CLOUDFLARE, INDIA, NAMIBIA, UK, US
from tests.support.outputs import finding_of, listed, sentences, whole_text
from tests.support.wayback_replica import measure, pages, write_corpus


def documents_by(results, table, key):
    return dict(zip(results.tables[table][key], results.tables[table]["documents"], strict=True))


@pytest.mark.parametrize(
    ("file", "answers"),
    [
        ("GeoIP2-Country-Test", {UK: "GB"}),
        (
            "GeoLite2-Country-Test",
            {UK: "GB", "89.160.20.112": "SE", "216.160.83.56": "US", "2001:218::": "JP"},
        ),
        ("GeoLite2-City-Test", {UK: "GB", "89.160.20.112": "SE"}),
        ("dbip-country", {US: "US", "1.1.1.1": "AU", "::ffff:8.8.8.8": "US", NAMIBIA: "NA"}),
    ],
)
def test_known_answers_in_each_layout(shared, file, answers):
    database = CountryDatabase(user_file(shared / f"geoip/{file}.mmdb"))
    answers |= dict.fromkeys(["127.0.0.1", "not an address", None], "unresolved")
    assert {text: database.country_of(parse_address(text)) for text in answers} == answers


def test_a_compressed_database(shared, tmp_path):
    path = tmp_path / "country.mmdb.gz"
    path.write_bytes(gzip.compress((shared / "geoip/GeoLite2-Country-Test.mmdb").read_bytes()))
    assert CountryDatabase(user_file(path)).country_of(parse_address(UK)) == "GB"


@pytest.mark.parametrize(
    ("file", "message"), [("GeoLite2-ASN-Test.mmdb", "no countries"), ("LICENSE.dbip.txt", "no MMDB file")]
)
def test_a_file_without_countries_is_refused(shared, tmp_path, file, message):
    with pytest.raises(InputError, match=message):
        measure(write_corpus(tmp_path / "c.jsonl", pages(1)), "countries", geoip=shared / "geoip" / file)


def test_cdn_ranges_hold_their_ends_and_no_more():
    ranges = cdn_ranges()
    assert all((one[0], one[2]) < other[:2] for one, other in pairwise(ranges))
    for version, first, last, _ in ranges:
        for number in (first - 1, first, last, last + 1):
            plain = [name for kind, low, high, name in ranges if kind == version and low <= number <= high]
            assert cdn_of(ipaddress.ip_address(number)) == "".join(plain)


def test_real_warc_files_agree_with_the_libraries(resources, tmp_path):
    expected = Counter()
    (tmp_path / "warc").mkdir()
    with maxminddb.open_database(resources / "geoip/dbip-country.mmdb") as database:
        for name in ("CC-MAIN-2020-34", "pair-CC-MAIN-2024-22"):
            with open(shutil.copy(resources / f"warc/{name}.warc.gz", tmp_path / "warc"), "rb") as file:  # noqa: PTH123
                responses = (record for record in ArchiveIterator(file) if record.rec_type == "response")
                expected.update(
                    database.get(r.rec_headers["WARC-IP-Address"])["country_code"] for r in responses
                )
    results = measure(tmp_path / "warc", "countries")
    assert documents_by(results, "countries", "country") == {**expected, "unresolved": 0}
    assert results.facts["countries"]["source"] == "crawl"


def test_dns_on_the_sample_keeps_unresolved_hosts_in_the_denominator(made_up_resources, wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", pages(100))
    assert "ccaudit lookup" in measure(corpus, "countries").sections["countries"].not_measured.command

    def resolver(host):
        place = int(host.split(".")[0].removeprefix("site")) % 10
        if place == 9:
            raise TimeoutError
        return [US, US, US, US, UK, INDIA, NAMIBIA, CLOUDFLARE, None][place]

    assert wayback.look_up(corpus, resolver=resolver).resolved == 80
    results = measure(corpus, "countries", tmp_path / "out")
    found = documents_by(results, "countries", "country")
    assert [found[code] for code in ("GB", "IN", "NA", "unresolved")] == [10, 10, 10, 20]
    assert sum(found.values()) == 100
    assert documents_by(results, "cdns", "cdn") == {"Cloudflare": 10}
    assert results.tables["countries"].set_index("country").loc["GB", "share_without_cdns"] == 10 / 90
    india = results.tables["countries_against_us"].iloc[0]
    assert india["low"] < india["share_of_us"] == pytest.approx(10 / found["US"]) and india["high"] > 0.25
    assert "\nNA,10,0.1," in (tmp_path / "out/tables/countries.csv").read_text(encoding="utf-8")
    page = whole_text(tmp_path / "out")
    assert "Namibia" in page and "https://db-ip.com" in page
    assert label_faults(figure(results, "server_countries")) == []
    us = results.facts["countries"]["us"]
    assert sentences(results, "countries") == {
        "top_country": "The commonest country of a page's server is United States, with 40.0% of 100 sampled "
        f"documents. The 95% interval runs from {us['low']:.1%} to {us['high']:.1%}. "
        "The country is unknown for 20.0% of the documents.",
        "on_cdns": "At least 10.0% of 100 sampled documents came through a content delivery network (CDN). "
        "A CDN has servers around the world, so its address says little about where a site is.",
    }


def test_a_recorded_address_is_never_replaced_by_dns(made_up_resources, wayback, tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", [page | {"ip": UK} for page in pages(3)] + pages(1, 3))
    assert documents_by(measure(corpus, "countries"), "countries", "country") == {"GB": 3, "unresolved": 1}
    hosts = []
    wayback.look_up(corpus, resolver=lambda host: hosts.append(host) or US)
    assert hosts == ["site3.example.org"]
    assert documents_by(measure(corpus, "countries"), "countries", "country") == {
        "GB": 3,
        "US": 1,
        "unresolved": 0,
    }


def test_country_suffixes(tmp_path):
    hosts = [
        "a.co.uk",
        "A.ORG.UK.",
        "b.na",
        "c.in:8080",
        "d.io",
        "e.com.co",
        "f.com",
        "g.eu",
        "192.0.2.1",
        "h.co",
    ]
    corpus = write_corpus(
        tmp_path / "c.jsonl", [{"text": "A page.", "url": f"http://{host}/"} for host in hosts * 7]
    )
    results = measure(corpus, "country_suffixes")
    assert documents_by(results, "country_suffixes", "country") == {"GB": 14, "CO": 7, "IN": 7, "NA": 7}
    facts = results.facts["country_suffixes"]
    assert (facts["with_country_share"], facts["used_as_words"]) == (0.5, 14)
    assert label_faults(figure(results, "country_suffixes")) == []
    assert sentences(results, "country_suffixes") == {
        "country_endings": "Of the 70 documents with a URL, 50.0% come from a site with a country's ending, "
        "such as .uk or .de.",
    }
    chief = finding_of(results, "country_endings")
    searches = [results.searches("country_suffixes", {"suffix": each})["documents"] for each in ("uk", "co")]
    assert [listed(corpus, replace(chief, search=search)) for search in searches] == [14, 7]


@pytest.mark.parametrize(
    ("address", "documents", "saying"),
    [
        ("192.0.2.1", 40, "We could not find the country of any page's server."),
        (UK, 3, "With only 5 documents, there is too little for a finding."),
    ],
)
def test_unplaced_or_few_addresses_are_no_finding(made_up_resources, tmp_path, address, documents, saying):
    records = [page | {"ip": address} for page in pages(documents)] + pages(2)
    results = measure(write_corpus(tmp_path / "c.jsonl", records), "countries")
    assert list(sentences(results, "countries").values()) == [
        saying,
        "The corpus records no server address for 2 documents. To resolve a sample of their hosts:",
    ]
