"""What a corpus folder survives, and what it refuses."""

import errno

import pytest

import ccaudit
from ccaudit_collect.build.run import BuildJob
from ccaudit_core.errors import CcauditError, InputError
from ccaudit_core.files import storage
from ccaudit_core.ledger import Ledger
from ccaudit_core.ledger import files as ledger_files
from tests.support.made_up_pages import build, edit_manifest, rows_of, snapshot


@pytest.fixture
def written(monkeypatch):
    """The shards that have been judged and written."""
    paths, write = [], BuildJob.write

    def noting(job):
        stored = write(job)
        paths.append(stored.path)
        return stored

    monkeypatch.setattr(BuildJob, "write", noting)
    return paths


def fill_disk_after(monkeypatch, writes):
    """Writing a receipt fails from then on."""
    left = iter(range(writes))

    def write_bytes(path, content):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        storage.write_bytes(path, content)

    monkeypatch.setattr(ledger_files, "write_bytes", write_bytes)


@pytest.mark.parametrize(
    ("rules", "files"), [("paper", 3), *(("released", files) for files in range(1, 20, 3))]
)
def test_a_run_stopped_at_any_step_goes_on_to_the_same_corpus(
    source, corpus, tmp_path, written, rules, files
):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        fill_disk_after(patch, files)
        build(source, corpus, rules=rules)
    with pytest.raises(InputError, match="unfinished"):
        Ledger.open(corpus)
    build(source, corpus, rules=rules)
    assert len(written) == 3
    build(source, tmp_path / "clean", rules=rules)
    assert snapshot(corpus) == snapshot(tmp_path / "clean")


def test_a_failed_overwrite_leaves_the_earlier_corpus_whole(ledger, source, corpus):
    rows = rows_of(ledger)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        fill_disk_after(patch, 1)
        build(source, corpus, min_words=4, overwrite=True)
    assert rows_of(Ledger.open(corpus)) == rows and ccaudit.verify(corpus, workers=1).ok
    build(source, corpus)
    assert ccaudit.verify(corpus, workers=1).ok


def test_a_rerun_redoes_nothing_even_after_the_input_moved(ledger, source, corpus, written):
    before = snapshot(corpus)
    build(source.rename(source.with_name("moved")), corpus)
    assert written == []
    assert snapshot(corpus) == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rules": "released"}, '"paper" and is now "released"'),
        ({"min_sentences": 2}, "min_sentences was 5 and is now 2"),
    ],
)
def test_other_settings_are_named_and_change_nothing(ledger, source, corpus, settings, message):
    before = snapshot(corpus)
    with pytest.raises(InputError, match=message):
        build(source, corpus, **settings)
    assert snapshot(corpus) == before


def test_a_changed_input_is_named_and_alone_redone_when_told(ledger, source, corpus, written):
    file = source / "part-1.jsonl"
    file.write_bytes(file.read_bytes().replace(b"garden", b"meadow"))
    with pytest.raises(InputError, match=r"part-1\.jsonl has changed"):
        build(source, corpus)
    assert any("meadow" in row["raw_text"] for row in rows_of(build(source, corpus, overwrite=True)))
    assert len(written) == 1


def test_overwrite_removes_our_old_shards_and_none_of_the_users_files(ledger, source, corpus):
    theirs = {"notes.txt": b"mine", "ledger/notes.txt": b"mine", "README.md": b"My own card"}
    for name, content in theirs.items():
        (corpus / name).write_bytes(content)
    new = build(source, corpus, rules="released", overwrite=True)
    assert {f"ledger/{file.name}" for file in corpus.glob("ledger/*.parquet")} == {
        shard.stored.path for shard in new.shards
    }
    assert theirs.items() <= snapshot(corpus).items()


@pytest.mark.parametrize("name", ["thesis.docx", "manifest.json", "README.md"])
def test_a_folder_of_other_files_is_not_touched(source, corpus, name):
    corpus.mkdir()
    (corpus / name).write_bytes(b"{}")
    with pytest.raises(InputError, match=name):
        build(source, corpus, overwrite=True)
    assert snapshot(corpus) == {name: b"{}"}


@pytest.mark.parametrize("rules", ["paper", "released"])
def test_skipped_records_are_counted_and_never_pass_as_a_whole_read(source, corpus, written, rules):
    with (source / "part-2.jsonl").open("ab") as file:
        file.write(b"{broken\n")
    with pytest.raises(InputError, match=r"part-2\.jsonl.*line 21"):
        build(source, corpus, rules=rules)
    manifest = build(source, corpus, rules=rules, skip_bad=True).manifest
    assert (manifest["documents"], sum(manifest["read_log"]["counts"].values()), len(written)) == (60, 1, 3)
    with pytest.raises(InputError, match=r"part-2\.jsonl"):
        build(source, corpus, rules=rules)


def test_a_second_run_is_refused_until_the_first_ends(ledger, source, corpus):
    with storage.exclusive(storage.locate(corpus)), pytest.raises(CcauditError, match="another ccaudit run"):
        build(source, corpus)
    assert build(source, corpus).manifest == ledger.manifest


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-9]),
    "altered": lambda file: file.write_bytes(file.read_bytes()[::-1]),
}


@pytest.mark.parametrize("rules", ["paper", "released"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_shard_is_named_never_read_and_mended(source, corpus, tmp_path, written, rules, damage):
    path = build(source, corpus, rules=rules).shards[1].stored.path
    before = snapshot(corpus)
    DAMAGE[damage](corpus / path)
    (fault,) = ccaudit.verify(corpus, workers=1).faults
    assert fault.startswith(path)
    with pytest.raises(InputError, match=path):
        ccaudit.export(corpus, tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()
    build(source, corpus, rules=rules)
    assert written[3:] == [f".ccaudit/next/{path}"]
    assert snapshot(corpus) == before


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format_version": 1}', b"\xff\x00"])
def test_a_damaged_manifest_is_named_and_mended(ledger, source, corpus, content):
    (corpus / "manifest.json").write_bytes(content)
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        ccaudit.verify(corpus)
    assert build(source, corpus).manifest == ledger.manifest


def test_a_newer_format_is_refused_by_name(ledger, source, corpus):
    edit_manifest(corpus, lambda manifest: manifest.update(format_version=2, shards="elsewhere"))
    before = snapshot(corpus)
    for attempt in (lambda: ccaudit.verify(corpus), lambda: build(source, corpus, overwrite=True)):
        with pytest.raises(InputError, match="format version 2"):
            attempt()
    assert snapshot(corpus) == before


@pytest.mark.parametrize(
    "path",
    [
        "../words.txt",
        "ledger/../../words.txt",
        "..\\words.txt",
        "/words.txt",
        "C:words.txt",
        "memory://a",
        "",
    ],
)
def test_a_manifest_path_never_leads_outside(ledger, source, corpus, path):
    edit_manifest(corpus, lambda manifest: manifest["shards"][0].update(path=path))
    for attempt in (lambda: ccaudit.verify(corpus), lambda: build(source, corpus, overwrite=True)):
        with pytest.raises(InputError, match="leads outside"):
            attempt()
    assert (corpus.parent / "words.txt").exists()


def test_a_link_does_not_lead_outside_either(ledger, corpus, tmp_path):
    shard = corpus / ledger.shards[0].stored.path
    try:
        shard.symlink_to(shard.rename(tmp_path / "elsewhere"))
    except OSError:
        pytest.skip("this account cannot make links")
    with pytest.raises(InputError, match="leads outside"):
        Ledger.open(corpus)
