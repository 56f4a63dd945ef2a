"""Where a reader's choice could lose a record, `export` stops and names what settles it."""

import gzip
import json

import openpyxl
import pandas as pd
import pytest

import ccaudit
from ccaudit_core.readers import contents
from tests.support.made_up_pages import read_lines
from tests.support.readers import RECORDS, lines, saved

OTHER = lines([{"text": "Another page."}])


@pytest.fixture
def corpus(tmp_path):
    return saved(tmp_path / "in" / "a.jsonl", lines(RECORDS)).parent


@pytest.fixture
def export(tmp_path):
    def run(corpus, **options):
        ccaudit.export(corpus, tmp_path / "out.jsonl", workers=1, overwrite=True, **options)
        return read_lines(tmp_path / "out.jsonl")

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, OTHER) for name in ("b.jsonl.part", "b.jsonl.bak", "readmes.jsonl", "2019.old/b.jsonl")),
        ("_temporary/0/b.json", OTHER),
        ("more.zip", b"PK\x03\x04"),
        ("page.html", "<p>A page.</p>"),
        ("post.md", "A page."),
        ("notes.txt", "A page."),
        ("page.json", '{"content": "A page.", "body": "Its body."}'),
        ("index.csv", "question,answer\nWhy so?,Just so.\n"),
        ("a.csv", pd.DataFrame(RECORDS).assign(label=1).to_csv(index=False)),
    ],
)
def test_a_file_that_is_not_read(corpus, export, name, content):
    saved(corpus / name, content)
    with pytest.raises(ccaudit.InputError, match=rf"lack any documents in '{name.split('/')[0]}.*--skip-bad"):
        export(corpus)
    assert not (corpus.parent / "out.jsonl").exists()
    assert export(corpus / "a*.jsonl") == export(corpus, skip_bad=True) == RECORDS
    written = ccaudit.export(corpus, corpus.parent / "again.jsonl", skip_bad=True, workers=1)
    assert written.irregular_records == {"file or folder that may hold documents, skipped": 1}


def test_what_surely_holds_no_other_documents_stops_nothing(corpus, export):
    for name in ("README.md", "LICENSE", ".git/HEAD", "_SUCCESS", "logo.png", "load.py", "stats.json"):
        saved(corpus / name, '{"size": 3}')
    saved(corpus / "a.jsonl.gz", gzip.compress(lines(RECORDS)))
    saved(corpus / "hits.csv", "id,url,before,match,after\n1,a.example,a b,c,d e\n")
    saved(corpus / "done", "")
    saved(corpus / "b.jsonl", "")
    assert export(corpus) == RECORDS


def test_records_beside_dolmas_folders(tmp_path, export):
    saved(tmp_path / "in/documents/0.jsonl", OTHER)
    saved(tmp_path / "in/attributes/q/0.jsonl", lines([{"id": "0/0", "attributes": {"q": 1}}]))
    assert export(tmp_path / "in") == [{"text": "Another page."}]
    saved(tmp_path / "in/late.jsonl", OTHER)
    with pytest.raises(ccaudit.InputError, match=r"lack any documents in 'late\.jsonl'"):
        export(tmp_path / "in")


@pytest.mark.parametrize("record", [{"text": None}, {"content": "A page."}])
def test_a_record_with_no_text(corpus, export, record):
    saved(corpus / "a.jsonl", lines([*RECORDS, record]))
    with pytest.raises(ccaudit.InputError, match=r"a\.jsonl, line 4: the record has no text.*--skip-bad"):
        export(corpus)
    assert export(corpus, skip_bad=True) == RECORDS


@pytest.mark.parametrize("inspected", [1, 200])
@pytest.mark.parametrize("field", ["content", "Text"])
def test_files_whose_text_fields_differ(corpus, export, monkeypatch, inspected, field):
    monkeypatch.setattr(contents, "FILES_INSPECTED", inspected)
    saved(corpus / "b.jsonl", lines([{field: "Write to me."}]))
    with pytest.raises(ccaudit.InputError, match=r"b\.jsonl.*--corpus"):
        export(corpus, skip_bad=True)


def test_a_file_that_only_its_worker_looks_at(corpus, export, monkeypatch):
    monkeypatch.setattr(contents, "FILES_INSPECTED", 1)
    saved(corpus / "b.json", json.dumps({"text": "A page."}))
    saved(corpus / "c.json", json.dumps({"content": "A page.", "body": "Its body."}))
    with pytest.raises(ccaudit.InputError, match=r"c\.json: .*--skip-bad"):
        export(corpus)


def test_a_text_file_beside_records_is_not_published_as_a_document(corpus, export):
    saved(corpus / "takedowns.txt", "https://a.example/1\n")
    with pytest.raises(ccaudit.InputError, match=r"takedowns\.txt: cannot tell.*--corpus"):
        export(corpus, skip_bad=True)


def test_a_whole_run_with_what_it_removed(corpus, export):
    removed = {"text": "A stub.", "metadata": {"filter_reason": "too_short"}}
    saved(corpus / "removed/1_gopher/0.jsonl", lines([removed]))
    with pytest.raises(ccaudit.InputError, match=r"0\.jsonl: this seems to be text that a pipeline removed"):
        export(corpus)
    assert export(corpus / "removed") == export(corpus / "rem*") == [removed]


@pytest.mark.parametrize(
    "names",
    [
        ("train.jsonl", "test.jsonl"),
        ("data/train-00000-of-00001.jsonl", "data/validation-00000-of-00001.jsonl"),
        ("Train/0.jsonl", "dev/0.jsonl"),
        ("test_data/train.jsonl", "test_data/test.jsonl"),
    ],
)
def test_splits_are_merged_only_where_a_glob_names_them(tmp_path, export, caplog, names):
    for name, content in zip(names, (lines(RECORDS), OTHER), strict=True):
        saved(tmp_path / "in" / name, content)
    with pytest.raises(ccaudit.InputError, match=r"several splits .*End --out in /.*glob"):
        export(tmp_path / "in", skip_bad=True)
    assert not (tmp_path / "out.jsonl").exists()
    assert export(tmp_path / "in" / names[0].replace("rain", "rai*")) == RECORDS
    ccaudit.export(tmp_path / "in", f"{tmp_path}/apart/", workers=1)
    assert read_lines(tmp_path / "apart" / names[0]) == RECORDS and "splits" not in caplog.text
    assert len(export(tmp_path / "in/**/*.jsonl")) == len(RECORDS) + 1
    assert "The copy merges them." in caplog.text


@pytest.mark.parametrize(
    "names",
    [
        ("train-0.jsonl", "train-1.jsonl"),
        ("trains.jsonl", "latest.jsonl"),
        ("night train.txt", "driving test.txt"),
    ],
)
def test_names_that_are_of_no_two_splits(tmp_path, export, names):
    for name in names:
        saved(tmp_path / "in" / name, "A page." if name.endswith(".txt") else OTHER)
    assert len(export(tmp_path / "in")) == 2


@pytest.mark.parametrize("table", ["year,hits\n2019,5\n", "label,share\nHome and garden,0.1\n"])
def test_a_stray_table_beside_the_corpus_gets_a_remedy_that_works(tmp_path, export, table):
    corpus = saved(tmp_path / "in" / "a.jsonl", lines([{"text": "A page."}])).parent
    saved(corpus / "counts.csv", table)
    with pytest.raises(ccaudit.InputError, match=r"counts\.csv.*with a glob"):
        export(corpus)
    assert export(corpus / "*.jsonl") == [{"text": "A page."}]


def test_a_table_that_may_have_no_header(tmp_path, export):
    path = saved(tmp_path / "a.csv", "Great film,5\nNot so great,2\n")
    with pytest.raises(ccaudit.InputError, match=r"'Great film' is a heading or the first.*--text-field"):
        export(path)
    assert export(path, text_field="Great film") == [{"Great film": "Not so great", "5": "2"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "The first page, 2019\ntext,stars\nA page.,5\n"),
        ("a.json", json.dumps({"data": [{"text": "A page.", "stars": "5"}], "late": [{"text": "More."}]})),
    ],
)
def test_a_part_of_a_file_that_is_not_read(tmp_path, export, name, content):
    with pytest.raises(ccaudit.InputError, match=f"{name}: the copy would lack a .*--skip-bad"):
        export(saved(tmp_path / name, content))
    assert export(tmp_path / name, skip_bad=True) == [{"text": "A page.", "stars": "5"}]


def test_a_document_that_looks_like_a_fence_is_copied(tmp_path, export):
    texts = ["One.", "Two.", "```python", "sep=;"]
    assert export(saved(tmp_path / "a.csv", "\n".join(["text", *texts]))) == [
        {"text": each} for each in texts
    ]
    assert export(saved(tmp_path / "a.csv", "```csv\ntext\nOne.\n```\n")) == [{"text": "One."}]


def test_a_title_is_no_record_and_the_keys_of_records_are_kept(tmp_path, export):
    assert export(saved(tmp_path / "a.csv", "Our pages\n\ntext,stars\nA page.,5\n")) == [
        {"text": "A page.", "stars": "5"}
    ]
    path = saved(tmp_path / "a.json", json.dumps({"p1": {"text": "One."}, "p2": {"text": "Two."}}))
    assert export(path) == [{"id": "p1", "text": "One."}, {"id": "p2", "text": "Two."}]


@pytest.mark.parametrize(("state", "heading"), [("hidden", "text"), ("visible", "body")])
def test_a_sheet_that_is_not_read(tmp_path, export, state, heading):
    book = openpyxl.Workbook()
    for row in (["text", "stars"], ["One page.", 5], ["Two pages.", None, "A remark"]):
        book.active.append(row)
    book.active["C1"].number_format = "0"
    (other := book.create_sheet()).sheet_state = state
    other.append([heading])
    other.append(["More."])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ccaudit.InputError, match=r"a\.xlsx: the copy would lack a sheet.*--skip-bad"):
        export(tmp_path / "a.xlsx")
    assert export(tmp_path / "a.xlsx", skip_bad=True) == [
        {"text": "One page.", "stars": 5},
        {"text": "Two pages.", "stars": None, "(column 3)": "A remark"},
    ]


def test_a_page_that_cannot_be_unpacked_stops_it_and_a_redirect_does_not(tmp_path, export):
    def warc(*responses):
        head = b"WARC/1.0\r\nWARC-Type: response\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n"
        return saved(tmp_path / "a.warc", b"".join(head % (len(each), each) for each in responses))

    page = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nA page."
    assert [each["text"] for each in export(warc(page, b"HTTP/1.1 301 Moved\r\n\r\n"))] == ["A page."]
    with pytest.raises(ccaudit.InputError, match=r"record 2: the copy would lack a response.*--skip-bad"):
        export(warc(page, b"HTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\n\x01\x02"))
