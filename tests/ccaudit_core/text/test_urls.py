"""Sites, suffixes and publishable URLs."""

from urllib.parse import urlsplit

import pytest

from ccaudit_core.text.urls import NO_SUFFIX, bare_url, site_of, suffix_of
from tests.support.readers import read

SPELLINGS = {
    "www.example.co.uk": [
        *(
            "HTTP://WWW.Example.CO.UK/A",
            "www.example.co.uk",
            "//www.example.co.uk?a=b@c.d",
            "www.example.co.uk:80/",
        ),
        *(
            "https://ann:p@ss@www.example.co.uk.:8443/",
            "ann:secret@www.example.co.uk",
            " <http://www.example.co.uk> ",
        ),
        *(
            "http:/www.example.co.uk/",
            "www.example.co.uk/go/http://other.example",
            "http://www.example.co.uk;id=1",
        ),
    ],
    "xn--bcher-kva.de": [
        "http://BÜCHER.de",
        "bu\u0308cher。de/",
        "http://XN--BCHER-KVA.de",
        "http://b%C3%BCcher.de",
    ],
    "xn--strae-oqa.de": ["https://straße.de"],
    "192.0.2.1": ["192.0.2.1", "tcp://192.0.2.1:8786"],
    "2001:db8::1": ["http://[2001:DB8:0::1]:80/", "2001:db8::1"],
    "localhost": ["localhost:8786"],
    None: [
        *(
            None,
            "",
            "N/A",
            "unknown",
            "not a url",
            "3.14",
            "12:30",
            "http://",
            "http://a b.example/",
            "about:blank",
        ),
        *(
            "mailto:ann@a.example",
            "ann@a.example",
            "file:///a.txt",
            "C:\\a.txt",
            "<urn:uuid:12-ab>",
            "/a/b.html",
        ),
        *(
            "http://<b>.example/",
            "http://[oops]/",
            "http://ann:pass/word@a.example/",
            "http://" + "a" * 100_000,
        ),
    ],
}


@pytest.mark.parametrize("site", SPELLINGS)
def test_spellings_of_one_site(site):
    assert {url: site_of(url) for url in SPELLINGS[site]} == dict.fromkeys(SPELLINGS[site], site)


def test_real_urls_agree_with_the_standard_library(shared):
    urls = [url for folder in ("c4", "other-corpora") for url in read(shared / folder).column("url") if url]
    assert len(urls) > 6000
    assert [site_of(url) for url in urls] == [urlsplit(url).hostname.rstrip(".") for url in urls]


def test_suffixes():
    sites = ["www.example.co.uk", site_of("пример.рф"), "192.0.2.1", "2001:db8::1"]
    assert [suffix_of(site) for site in sites] == ["co.uk", "xn--p1ai", NO_SUFFIX, NO_SUFFIX]


def test_a_bare_url_holds_no_secret():
    assert bare_url("https://ann:secret@A.example:8443/Path;id=1?key=1#x") == "https://a.example:8443/Path"
    assert bare_url("http://[::1]:80/a?b") == "http://[::1]:80/a"
    assert [bare_url(url) for url in SPELLINGS[None]] == [""] * len(SPELLINGS[None])
