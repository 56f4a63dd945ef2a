import pytest

import ccaudit
from ccaudit_audit.measures.metadata.listed_domains import listed_domains
from ccaudit_core.net.resources import user_file
from tests.support.samples import measure, write_corpus


def page(url, words):
    return {"text": " ".join(["word"] * words), "url": url}


def test_a_domain_gathers_its_sites_and_the_largest_tenth_goes_by_bytes(tmp_path):
    pages = [page(f"https://{host}.wiki.co.uk/", 4) for host in ("en", "fr", "de")]
    pages += [page("https://solo.org/", 10), {"text": "x" * 500, "url": "https://long.org/"}]
    pages += [page(f"https://small-{number}.org/", 1) for number in range(8)]
    results = measure(write_corpus(tmp_path / "pages.jsonl", pages), "sources")
    assert results.tables["domains"].iloc[0].to_dict() == {
        **{"domain": "wiki.co.uk", "documents": 3, "tokens": 12},
        **{"bytes": 57, "share": 12 / 31, "sites": 3},
    }
    assert results.facts["sources"]["top_site"] == "solo.org"
    assert results.tables["domains_largest_tenth"]["domain"].tolist() == ["long.org", "wiki.co.uk"]


def test_a_list_gives_its_share_of_kept_and_of_removed_text(tmp_path):
    kept = [
        page("https://news.paper.com/", 6),
        page("https://notpaper.com/", 2),
        page("https://paper.com/", 1),
        "none",
    ]
    removed = [page("https://blog.host.org/", 3), page("https://host.org/", 9)]
    (tmp_path / "list.txt").write_text("paper.com\nblog.host.org\nabsent.net\n")
    results = ccaudit.datasheet(
        write_corpus(tmp_path / "kept.jsonl", kept),
        tmp_path / "out",
        excluded=write_corpus(tmp_path / "removed.jsonl", removed),
        domain_lists=[f"opted out={tmp_path / 'list.txt'}"],
        sections=["domain_lists"],
        workers=1,
    )
    columns = ["text", "documents", "tokens", "share_of_documents", "share_of_tokens", "entries_found"]
    assert results.tables["domain_lists"][columns].values.tolist() == [
        ["kept", 2, 7, 0.5, 0.7, 1],
        ["removed", 1, 3, 0.5, 0.25, 1],
    ]
    assert "supply 2 of the 4 documents" in (tmp_path / "out/datasheet.md").read_text()


@pytest.mark.parametrize(
    "content",
    [
        "paper.com\nxn--bcher-kva.de",
        "\ufeffDomain\r\n Paper.COM \r\n\r\nbücher.de.\r\n",
        "# Opted out\nhttps://www.paper.com/  # since May\n*.bücher.de",
        "Sites that opted out\ndomain\npaper.com\nbücher.de",
        "Our report\n\ndomain,owner\npaper.com,Paper\nbücher.de,Books",
        "0.0.0.0 paper.com\n||bücher.de^",
        "name;Domain\nThe Paper;paper.com\nBooks;bücher.de",
    ],
)
def test_a_list_reads_the_same_however_it_is_written(tmp_path, content):
    (tmp_path / "list.txt").write_bytes(content.encode())
    assert listed_domains(user_file(tmp_path / "list.txt")) == {"paper.com", "xn--bcher-kva.de"}


def test_an_entry_is_never_widened_to_a_public_suffix_unless_it_names_one(tmp_path):
    (tmp_path / "list.txt").write_text("www.gov.uk\n.mil")
    assert listed_domains(user_file(tmp_path / "list.txt")) == {"www.gov.uk", "mil"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("paper.com, other.com", "is not a domain"),
        ("The Paper", "is not a domain"),
        ("forum.org/topics", "only a part of a site"),
        ("https://forum.org/topics/", "only a part of a site"),
        ("# nothing yet", "holds no domain"),
    ],
)
def test_what_would_match_wrongly_in_silence_is_refused(tmp_path, content, message):
    (tmp_path / "list.txt").write_text(content)
    with pytest.raises(ccaudit.InputError, match=message):
        listed_domains(user_file(tmp_path / "list.txt"))
