"""Where a file could be read in two ways, the reader follows the convention and says so, or stops."""

import csv
import io
import json
import logging
import random

import pandas as pd
import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.readers import batching, streams
from ccaudit_core.readers.texts import as_text
from ccaudit_core.readers.user_files import read_records
from tests.support.readers import lines, read, saved

STORIES = [f"The ferry left the pier at {hour} o'clock, as it does on most days." for hour in range(1, 7)]


@pytest.fixture
def console(caplog):
    caplog.set_level(logging.INFO, "ccaudit")
    return caplog


@pytest.mark.parametrize("word", ["article", "text", "URL", "doc"])
@pytest.mark.parametrize("title", ["", "Stories of the harbour\n\n"])
def test_a_data_row_is_never_the_header(tmp_path, word, title):
    kinds = ["note", "note", word, "note", word, "note"]
    path = saved(
        tmp_path / "a.csv", title + pd.DataFrame({"kind": kinds, "tale": STORIES}).to_csv(index=False)
    )
    assert read(path).texts == STORIES


def test_a_lexicon_may_hold_the_word_word(tmp_path):
    path = saved(tmp_path / "a.csv", "Wort,Wert\ngood,1\nword,0.2\nscore,0.1\nbad,-1\n")
    assert [row["Wort"] for row in read_records(path, ["word", "score"])] == ["good", "word", "score", "bad"]


@pytest.mark.parametrize(
    "above", ["Author,Kim Lee\n", "Made,2024\nBy,Kim\n", "Author,Kim\n\n", "My corpus,\n"]
)
def test_what_stands_above_the_header_is_said(tmp_path, console, above):
    reading = read(saved(tmp_path / "a.csv", above + "text,url\nOne page,http://a.example/\n"))
    assert reading.rows == [("One page", "http://a.example/", None)]
    assert f"row {above.count(chr(10)) + 1} is the header" in console.text


def test_two_rows_that_could_be_the_header(tmp_path):
    path = saved(tmp_path / "a.csv", "kind,tale\nnote,Hello there\narticle,Good day\nnote,So long\n")
    with pytest.raises(InputError, match=r"row 1 or row 3 is the header.*--text-field"):
        read(path)
    assert read(path, text_field="tale").texts == ["Hello there", "Good day", "So long"]


@pytest.mark.parametrize("field", ["body", "tale"])
@pytest.mark.parametrize("inside", [[{"name": "local news"}], [{"text": "A reply."}]])
def test_a_json_file_that_is_one_document(tmp_path, field, inside):
    for number, story in enumerate(STORIES):
        saved(tmp_path / f"{number}.json", json.dumps({field: story, "related": inside}, indent=1))
    if field == "tale" and "text" in inside[0]:
        with pytest.raises(InputError, match="one document, or holds many under 'related'"):
            read(tmp_path)
        assert read(tmp_path, text_field="text").texts == ["A reply."] * len(STORIES)
    else:
        assert read(tmp_path).texts == STORIES
    assert read(tmp_path, text_field=field).texts == STORIES


def test_a_wrapper_with_a_description(tmp_path, console):
    whole = {"about": "Some of our stories", "examples": [{"tale": story} for story in STORIES]}
    assert read(saved(tmp_path / "a.json", json.dumps(whole))).texts == STORIES
    assert "under 'examples'" in console.text
    assert "text from 'tale'" in console.text
    with pytest.raises(InputError, match=r"several lists of records \(train, test\)"):
        read(saved(tmp_path / "a.json", json.dumps(dict.fromkeys(["train", "test"], whole["examples"]))))


@pytest.mark.parametrize("plain_rows", [0, 400, 5000])
@pytest.mark.parametrize("text_first", [True, False])
def test_an_unquoted_tsv_keeps_every_row(tmp_path, monkeypatch, plain_rows, text_first):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 20_000)
    texts = ["No marks here."] * plain_rows + ['"It opens here,', "goes on,", 'and ends here."', "Then more."]
    rows = [("text", "id"), *zip(texts, map(str, range(len(texts))), strict=True)]
    content = "".join("\t".join(row if text_first else row[::-1]) + "\n" for row in rows)
    assert read(saved(tmp_path / "a.tsv", content)).texts == texts


@pytest.mark.parametrize("seed", range(40))
def test_a_tsv_reads_back_as_it_was_written(tmp_path, seed):
    generator, is_quoted = random.Random(seed), seed % 2
    pieces = ["word", " ", '"', ", ", *["\n", "\t"] * is_quoted]
    texts = ["a" + "".join(generator.choices(pieces, k=5)) + "z" for _ in range(8)]
    texts = [generator.choice(["", '"']) + text + generator.choice(["", '"']) for text in texts]
    out = io.StringIO()
    quoting = {} if is_quoted else {"quoting": csv.QUOTE_NONE, "quotechar": None}
    csv.writer(out, delimiter="\t", lineterminator="\n", **quoting).writerows(
        [("n", "text"), *enumerate(texts)]
    )
    assert read(saved(tmp_path / "a.tsv", out.getvalue())).texts == texts


def test_every_sheet_with_the_text_is_read(tmp_path, console):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        pd.DataFrame({"How to use": ["Read it slowly."]}).to_excel(workbook, sheet_name="Help", index=False)
        pd.DataFrame({"text": STORIES[:2]}).to_excel(workbook, sheet_name="2019", index=False)
        pd.DataFrame({"url": "a.example", "Text": STORIES[2:]}).to_excel(
            workbook, sheet_name="2020", startrow=2
        )
    reading = read(tmp_path / "a.xlsx", fields=["sheet"])
    assert (reading.texts, reading.field("sheet")) == (STORIES, ["2019"] * 2 + ["2020"] * 4)
    assert len(set(reading.column("number"))) == len(STORIES)
    assert "sheets read: '2019', '2020'; not read, being hidden or of other columns: 'Help'" in console.text


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (lines({"text": story} for story in STORIES), STORIES),
        ("id\ttext\n1\tOne\n2\tTwo\n", ["One", "Two"]),
        ("A heading\tand a tab\nA line\n", ["A heading\tand a tab\nA line\n"]),
        ('{"Hello," he said}\nand left.', ['{"Hello," he said}\nand left.']),
    ],
    ids=range(4),
)
def test_a_txt_file_reads_the_same_alone_and_in_a_folder(tmp_path, content, texts):
    assert read(saved(tmp_path / "a.txt", content)).texts == read(tmp_path).texts == texts


CHATS = {
    "messages": [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Yes."}],
    "conversations": [{"from": "human", "value": "Hello?"}, {"from": "gpt", "value": "Yes."}],
    "dialog": ["Hello?", "Yes."],
    "turns": [
        {"role": "user", "content": [{"type": "text", "text": "Hello?"}, {"type": "image"}]},
        {"role": "assistant", "content": None},
        {"role": "assistant", "content": "Yes."},
    ],
}


@pytest.mark.parametrize("field", CHATS)
@pytest.mark.parametrize("ending", ["jsonl", "json"])
def test_a_chat_is_one_document(tmp_path, field, ending):
    path = saved(tmp_path / f"a.{ending}", json.dumps({"system": "Be brief and kind.", field: CHATS[field]}))
    assert read(path).texts == ["Hello?\n\nYes."]


def test_chats_under_other_names(tmp_path):
    frame = pd.DataFrame({"chosen": [CHATS["messages"]]})
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.parquet", pd.read_parquet(tmp_path / "a.parquet")):
        assert read(source).texts == read(source, text_field="chosen.content").texts == ["Hello?\n\nYes."]
    with pytest.raises(InputError, match=r"--text-field.*chosen, system"):
        read(frame.assign(system="Be brief and kind."))
    assert as_text([1, 2]) is as_text([{"width": 3}]) is None


def test_a_number_is_a_text(tmp_path):
    pd.DataFrame({"text": ["One", 42, 2.5]}).to_excel(tmp_path / "a.xlsx", index=False)
    saved(tmp_path / "b.jsonl", lines({"text": text} for text in ["One", 42, 2.5]))
    assert read(tmp_path).texts == ["One", "42", "2.5"] * 2


def test_a_date_of_writing_is_no_capture(tmp_path):
    records = [
        {"text": "a", "created": "1923-04-05", "added": "2023-01-01"},
        {"text": "b", "created": "2024-01-01", "metadata": {"date_download": "2019-04-25"}},
        {"text": "c", "created": "1970-01-01T00:00:00Z"},
    ]
    path = saved(tmp_path / "a.jsonl", lines(records))
    reading = read(path)
    assert reading.column("published") == ["1923-04-05", None, None]
    assert reading.column("years") == [None, 2019, None]
    assert read(path, date_field="created").column("years") == [1923, 2024, None]


def test_named_date_id_and_source(tmp_path):
    path = saved(
        tmp_path / "a.csv", "text,When,key,book,id\na,1851,k1,Whale,7\nb,2019-04-25,k2,Whale,8\nc,,k3,,9\n"
    )
    reading = read(path, date_field="when", id_field="key", source_field="book")
    assert (reading.column("years"), reading.log.counts) == ([1851, 2019, None], {batching.PERIOD: 1})
    assert reading.column("record_id") == ["k1", "k2", "k3"]
    assert reading.column("sources") == ["Whale", "Whale", None]
    assert len(set(reading.column("site_groups")[:2])) == 1
    for option in ("date", "id", "source"):
        with pytest.raises(InputError, match=f"no field is named nope. Give --{option}-field .*When, key"):
            read(path, **{f"{option}_field": "nope"})


def test_without_a_url_the_corpus_may_offer_a_source(tmp_path):
    records = [{"text": "a", "meta": {"doc_id": 5}}, {"text": "b", "doc_id": 5, "url": "http://b.example/"}]
    assert read(saved(tmp_path / "a.jsonl", lines(records))).column("sources") == ["5", "b.example"]


def test_our_own_table_of_documents(demo_corpus):
    table = pd.read_parquet(demo_corpus / "corpus_documents.parquet")
    reading = read(demo_corpus / "corpus_documents.parquet")
    assert (reading.texts, reading.column("url")) == (list(table.extracted_text), list(table.url))
    assert all(reading.column("captured"))
    assert list(map(bool, reading.column("published"))) == list(table.published_source == "stated")
