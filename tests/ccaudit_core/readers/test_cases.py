"""The small inputs in ../shared/cases/reading, which were once misread."""

import pytest

from ccaudit_audit.measures.geography import CountryDatabase, parse_address
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import user_file
from ccaudit_core.readers.user_files import read_records
from tests.support.readers import read


@pytest.fixture
def cases(shared):
    return shared.parent / "cases" / "reading"


@pytest.mark.parametrize(
    ("path", "word", "documents"),
    [
        ("arrow-file-format/corpus.arrow", "page", 2),
        ("chat-messages/with-system.jsonl", "river", 3),
        ("chat-messages/chat.jsonl", "river", 3),
        ("data-row-as-header/posts.csv", "stood", 20),
        ("date-out-of-range/corpus.parquet", "page", 300),
        ("dolma-attributes/corpus", "page", 1),
        ("lines-named-txt/corpus", "stood", 40),
        ("one-document-a-json-file/corpus", "stood", 5),
        ("same-pages-twice/packed-and-unpacked", "stood", 40),
        ("save-to-disk-cache/after-map", "page", 10),
        ("save-to-disk-cache/after-shuffle", "page", 10),
        ("three-sheets/pages.xlsx", "stood", 40),
        ("tsv-quotes/quiz.tsv", " ", 4),
    ],
)
def test_each_page_is_read_once(cases, path, word, documents):
    assert [word in text.lower() for text in read(cases / path).texts] == [True] * documents


@pytest.mark.parametrize("name", ["train.parquet", "train.jsonl", "pointer.txt"])
def test_pointers(cases, name):
    for reader in (read, user_file):
        with pytest.raises(InputError, match="git lfs pull"):
            reader(cases / "lfs-pointers" / name)


def test_a_late_quotation_mark(cases):
    assert len(read_records(cases / "tsv-quotes/late.tsv", ["sentence"])) == 404


def test_a_flat_database_named_country(cases):
    database = CountryDatabase(user_file(cases / "flat-mmdb-named-country/flat.mmdb"))
    assert database.country_of(parse_address("192.0.2.2")) == "NA"
