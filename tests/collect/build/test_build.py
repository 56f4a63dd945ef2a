import hashlib
import random
from collections import Counter

import pandas as pd
import pytest

import ccaudit
from ccaudit_collect.build import deduplication
from ccaudit_core.errors import InputError, Unavailable
from tests.support import made_up_pages as made_up
from tests.support import plain_c4
from tests.support.made_up_pages import build, rows_of, write_pages

NOCLEAN_RULES = {"language", "too_long", "duplicate_url"}


def by_page(rows):
    return sorted(rows, key=lambda row: (row["id"], row["captured"], row["reasons"]))


@pytest.mark.parametrize("rules", ["paper", "released"])
def test_every_verdict_equals_the_plain_versions(tmp_path, corpus, monkeypatch, rules):
    monkeypatch.setattr(deduplication, "INPUT_BYTES_PER_PARTITION", 15_000)
    monkeypatch.setattr("ccaudit_core.readers.batching.BATCH_DOCUMENTS", 16)
    pages = made_up.pages(200)
    pages.append({**pages[0], "text": made_up.prose(6).ljust(190_001)})
    ledger = build(write_pages(tmp_path / "in", pages, files=3), corpus, rules=rules)
    rows = {row["raw_text"]: row for row in rows_of(ledger)}
    found = [(rows[page["text"]]["text"], set(rows[page["text"]]["reasons"])) for page in pages]
    assert found == plain_c4.verdicts(pages, rules == "released", made_up.ENTRIES)
    assert {reason for _, reasons in found for reason in reasons} == set(ledger.reasons)


@pytest.mark.parametrize("seed", range(6))
def test_kept_plus_removed_equals_read(tmp_path, corpus, seed):
    chance = random.Random(seed)
    pages = made_up.pages(chance.randint(5, 80), seed)
    pages += [*chance.choices(pages, k=3), {"text": ""}, {"text": made_up.prose(6)}]
    source = write_pages(tmp_path / "in", pages, chance.randint(1, 4))
    ledger = build(source, corpus, rules=("paper", "released")[seed % 2])
    rows = rows_of(ledger)
    assert Counter(row["raw_text"] for row in rows) == Counter(page["text"] for page in pages)
    for row in rows:
        assert row["in_noclean"] == (not NOCLEAN_RULES & set(row["reasons"]))
        assert (
            row["in_noblocklist"] == (set(row["reasons"]) <= {"blocklist"}) == ("blocklist" in row["judged"])
        )
        assert row["in_en"] == (row["in_noblocklist"] and not row["blocklist_entries"])
    removed = sum(bool(set(row["reasons"]) & set(row["judged"])) for row in rows)
    assert ledger.manifest["variants"]["en"] + removed == ledger.manifest["documents"] == len(pages)
    funnel = {(row["year"], row["stage"]): row["count"] for row in ledger.manifest["funnel"] if row["count"]}
    assert funnel == Counter(
        (row["year"], stage)
        for row in rows
        for stage in ("read", *ledger.variants)
        if row.get(f"in_{stage}", True)
    )


def test_order_files_and_partitions_change_nothing(tmp_path, monkeypatch):
    pages = made_up.pages(90)
    pages += [{**page, "timestamp": "2024-01-01T00:00:00Z"} for page in pages[:20]]
    one = build(write_pages(tmp_path / "a", pages), tmp_path / "one", rules="released")
    monkeypatch.setattr(deduplication, "INPUT_BYTES_PER_PARTITION", 5_000)
    seven = build(write_pages(tmp_path / "b", pages[::-1], files=7), tmp_path / "seven", rules="released")
    assert by_page(rows_of(one)) == by_page(rows_of(seven))
    assert one.manifest["repeated_lines"] == seven.manifest["repeated_lines"]
    assert one.manifest["repeated_lines"]["lines"] > 0


def test_two_workers_write_the_same_bytes_as_one(source, tmp_path):
    one, two = (build(source, tmp_path / str(count), rules="released", workers=count) for count in (1, 2))
    assert one.manifest == two.manifest


def test_the_manifest_records_inputs_and_settings_but_no_path(source, corpus, tmp_path):
    manifest = build(source, corpus, min_sentences=2).manifest
    assert [(each["name"], each["size"], each["sha256"]) for each in manifest["inputs"]] == [
        (file.name, file.stat().st_size, hashlib.sha256(file.read_bytes()).hexdigest())
        for file in sorted(source.iterdir())
    ]
    assert (manifest["format_version"], manifest["settings"]["rules"]["min_sentences"]) == (1, 2)
    assert tmp_path.name not in str(manifest)


def test_real_c4_passes_the_released_rules_almost_unchanged(resources, corpus):
    rows = rows_of(ccaudit.build(resources / "c4" / "en-*", corpus, rules="released", workers=1))
    assert len(rows) == 3443
    assert sum(row["in_en"] and row["text"] == row["raw_text"] for row in rows) >= 0.97 * 3443
    assert not any(row["blocklist_entries"] for row in rows)


@pytest.mark.parametrize(
    ("sample", "documents", "crawl"),
    [
        ("wet/CC-MAIN-2014-10.warc.wet.gz", 57, "CC-MAIN-2014-10"),
        ("warc/pair-CC-MAIN-2024-22.warc.gz", 1, "CC-MAIN-2024-22"),
        ("other-corpora/dolma-cc-en-head.jsonl.gz", None, None),
        ("other-corpora/fineweb-edu.jsonl.gz", None, None),
    ],
)
def test_real_samples_build_and_can_be_audited(resources, corpus, sample, documents, crawl):
    ledger = ccaudit.build(resources / sample, corpus, workers=1)
    rows = rows_of(ledger)
    assert len(rows) == (documents or len(made_up.read_lines(resources / sample)))
    assert all(row["url"].startswith("http") and row["crawl"] == crawl for row in rows)
    ccaudit.datasheet(corpus, out=corpus.parent / "sheet", sections=["overview"], workers=1)
    overview = (corpus.parent / "sheet/tables/overview.csv").read_text(encoding="utf-8")
    assert all(f"\n{name},{count}," in overview for name, count in ledger.manifest["variants"].items())


def test_a_data_frame_builds_as_its_files_do_and_a_change_is_noticed(ledger, tmp_path):
    frame = pd.DataFrame(made_up.pages(60))
    for _ in range(2):
        assert by_page(rows_of(build(frame.copy(), tmp_path / "frame"))) == by_page(rows_of(ledger))
    frame["text"] = frame["text"].str.replace("garden", "meadow")
    with pytest.raises(InputError, match="has changed"):
        build(frame, tmp_path / "frame")


def test_a_cut_off_wet_is_an_error_that_names_it(shared, corpus):
    with pytest.raises(InputError, match=r"CC-MAIN-2017-30.*cut off"):
        build(shared / "wet/cut-off", corpus)
    assert not (corpus / "manifest.json").exists()


def test_without_a_blocklist_nothing_is_written(source, corpus):
    with pytest.raises(Unavailable, match="--blocklist"):
        ccaudit.build(source, corpus, workers=1)
    assert not corpus.exists()


def test_inputs_that_would_count_pages_twice_are_refused(ledger, source, corpus, tmp_path):
    with pytest.raises(InputError, match="Give each file once"):
        build([source, source / "part-0.jsonl"], tmp_path / "other")
    with pytest.raises(InputError, match="ccaudit export"):
        build(corpus, tmp_path / "other")


def test_a_corpus_inside_its_input_folder_is_not_read_as_input(ledger, source, tmp_path):
    for _ in range(2):
        inner = ccaudit.build(source, source / "corpus", blocklist=tmp_path / "words.txt", workers=1)
        assert inner.manifest["shards"] == ledger.manifest["shards"]
