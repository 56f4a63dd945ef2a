"""Codes over time, against planted answers and against labelling everything."""

import json

import numpy as np
import pandas as pd
import pytest

import ccaudit
from benchmarks.code_coverage import WORLDS, made_up, simulate
from ccaudit.api.demo import made_up_labels
from ccaudit_audit.render.gallery import figure
from ccaudit_audit.stats.corrected import FOLDS, guesses_of
from ccaudit_core.files.storage import locate
from tests.support.legibility import label_faults
from tests.support.mentions import WORDING, code_of, coded_corpus, draw, fill, frames, pages
from tests.support.outputs import finding_of, listed, sentences
from tests.support.samples import write_corpus


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    corpus, sheet = coded_corpus(tmp_path_factory.mktemp("frames"), pages(range(320)))
    return corpus, sheet, frames(corpus, sheet)


def every_mention(records, term):
    lines = ((int(page["timestamp"][:4]), line) for page in records for line in page["text"].splitlines())
    return pd.DataFrame(
        [(year, code_of(line)) for year, line in lines if term in line], None, ["year", "codes"]
    )


def test_a_perfect_classifier_gives_what_coding_everything_would(planted):
    tables, truth = planted[2].tables, every_mention(pages(range(320)), "blicket")
    holds = truth["codes"].str.contains("lived")
    shares = tables["usage_codes"].query("unit == 'blicket' and code == 'lived'")
    assert shares["share"].tolist() == pytest.approx(holds.groupby(truth["year"]).mean().tolist(), abs=0.01)
    slopes = tables["usage_code_slopes"].set_index(["unit", "code"])
    assert slopes["slope"]["blicket", "lived"] == pytest.approx(
        10 * np.polyfit(truth["year"], holds, 1)[0], 0.02
    )
    early = holds[truth["year"] < 2020].mean()
    assert slopes["earlier_share"]["blicket", "lived"] == pytest.approx(early, abs=0.01)
    assert slopes.index[slopes["finding"]].tolist() == [("blicket", "clinical"), ("blicket", "lived")]


def test_a_shift_that_is_all_mix_is_said_to_be(planted):
    mix = planted[2].tables["usage_code_mix"].set_index("unit").loc["blicket"]
    usage = planted[2].tables["usage_slopes"].query("unit == 'blicket' and dimension == 'valence'")
    assert mix["slope"] == pytest.approx(usage["slope"].item())
    assert mix["mix"] == pytest.approx(mix["slope"], 0.02)


def test_the_sentences(planted):
    corpus, _, results = planted
    said = sentences(results, "usage")
    assert said["code_shift"] == (
        "Mentions of “blicket” were labelled by the kind of passage that they are in. In 2014–2018, "
        "32% of the mentions had the label “lived”. In 2022–2026, that share rose to 68%. Over the "
        "same periods, the share labelled “clinical” fell from 67% to 30%. The trend for “lived” is "
        "47 percentage points a decade. The 95% interval runs from 40 to 55. The trend for “clinical” "
        "is −49 percentage points a decade. The 95% interval runs from −56 to −42. These estimates "
        "date each document by its crawl year."
    )
    assert said["no_code_shift"] == (
        "Among 640 English mentions of “dax” from 2014 to 2026, the share in passages labelled "
        "“clinical” or “lived” did not clearly change. Only 120 of the mentions were labelled. So a "
        "change of up to 12 percentage points a decade could have been missed. That estimate dates "
        "each document by its crawl year."
    )
    assert said["mix"] == (
        "The sentiment of the words near “blicket” moved by 2.37 points a decade, by crawl year. "
        "The changing mix of kinds of mention accounts for 2.38 points. The 95% interval runs from "
        "2.07 to 2.70. Change within each kind accounts for the other −0.01 points. The 95% interval "
        "runs from −0.04 to 0.01."
    )
    assert said["classifier"] == (
        "On 240 coded passages that it had not seen, the classifier was right about a code 100% of the time, "
        "against 50% to 51% for always giving one answer. The estimates are corrected for its errors."
    )
    assert listed(corpus, finding_of(results, "code_shift")) == 320


def test_the_figure_is_legible(planted):
    assert label_faults(figure(planted[2], "usage_codes")) == []


def test_no_passage_is_published(planted):
    tables = (table.to_csv() for table in planted[2].tables.values())
    published = json.dumps(planted[2].facts, default=str) + "".join(tables)
    assert not [words for words in WORDING.values() if words[:13] in published]


def test_labels_outlast_growth_and_cover_only_what_they_were_drawn_from(planted, tmp_path):
    _, sheet, before = planted
    later = [*pages(range(320, 400), seed=1), *pages(range(400, 440), [2027])]
    corpus = write_corpus(tmp_path / "grown.jsonl", [*later, *pages(range(320))])
    after = frames(corpus, sheet)
    pd.testing.assert_frame_equal(after.tables["usage_codes"], before.tables["usage_codes"])
    assert sentences(after, "usage")["part_covered"].startswith("The codes cover 1,280 of the 1,760 mentions")

    draw(corpus, tmp_path / "more.csv", size=100)
    both = frames(corpus, sheet, fill(tmp_path / "more.csv"))
    assert both.facts["usage"]["frames"]["covered"] == 1760
    assert both.tables["usage_codes"]["year"].max() == 2027


def test_thin_years_and_few_labels_get_no_interval(planted, tmp_path):
    corpus, sheet, _ = planted
    results = frames(corpus, fill(sheet, tmp_path / "begun.csv", rows=30))
    for name in ("usage_codes", "usage_code_slopes"):
        assert results.tables[name]["low"].isna().all()
    said = sentences(results, "usage")
    assert said["codes_untested"].startswith("We could not test for a change in the mentions of “blicket”")
    assert said["labels_unused"] == "Of 240 passages drawn, 30 are used."


@pytest.mark.parametrize(("label", "rows"), [(lambda _: "lived", None), (code_of, 1)])
def test_labels_that_teach_nothing_give_no_finding(planted, tmp_path, label, rows):
    corpus, sheet, _ = planted
    results = frames(corpus, fill(sheet, tmp_path / "a.csv", label, rows))
    assert not [each for each in results.findings if each.kind.endswith("code_shift")]


def test_labels_of_another_corpus_or_term_are_not_measured(planted, tmp_path):
    corpus, sheet, _ = planted
    other = write_corpus(tmp_path / "other.jsonl", pages(range(1000, 1040)))
    assert sentences(frames(other, sheet), "usage")["labels_elsewhere"] == (
        "Frames were not measured: none of the 240 coded passages is a dated mention of this run. Give the "
        "corpus and options that they were drawn with, which followed “blicket” and “dax”."
    )
    assert "are of blicket, dax" in str(frames(corpus, sheet, terms=[]).sections["usage"].not_measured)
    assert "no mention has been coded" in sentences(frames(other), "usage")["not_coded"]


def test_a_rerun_reads_the_labels_anew(planted, tmp_path):
    corpus, sheet, _ = planted
    options = {"terms": ["blicket", "dax"], "sections": ["usage"], "work": tmp_path / "work", "workers": 1}
    for rows in (30, 60):
        results = ccaudit.datasheet(
            corpus, None, labels=[fill(sheet, tmp_path / "a.csv", rows=rows)], **options
        )
        assert results.facts["usage"]["frames"]["attached"] == rows


def test_documents_without_sources_give_no_finding(tmp_path):
    records = [{"text": page["text"], "timestamp": page["timestamp"]} for page in pages(range(120))]
    results = frames(*coded_corpus(tmp_path, records))
    assert not results.tables["usage_code_slopes"]["finding"].any()
    assert "codes_without_sources" in sentences(results, "usage")


def test_no_label_reaches_the_guesses_for_its_own_site():
    passages, holds, weights, sites, _ = made_up(WORLDS["good"], np.random.default_rng(0))
    own = sites % FOLDS == 0
    before, after = (
        guesses_of(passages, each[:, None], weights > 0, sites) for each in (holds, abs(own - holds))
    )
    assert (before[own] == after[own]).all()
    assert (before[~own] != after[~own]).all()


def test_the_correction_undoes_errors_that_drift():
    found = simulate(WORLDS["drifting, no change"], 30)
    assert found["uncorrected_bias"] > 0.3
    assert abs(found["bias"]) < 0.08
    assert found[["trend", "year", "rating_trend", "mix"]].min() > 0.85
    assert found["trend_width"] < found["labels_alone"]


def test_the_demo_shows_its_planted_change_and_no_other(demo_corpus, tmp_path):
    sheet = made_up_labels(locate(demo_corpus), locate(tmp_path))
    results = ccaudit.datasheet(demo_corpus, None, sections=["usage"], labels=[sheet], workers=1)
    found = results.tables["usage_code_slopes"].query("finding")
    moves = set(zip(found["unit"], found["code"], found["slope"] > 0, strict=True))
    assert moves == {("autism", "clinical", False), ("autism", "lived-experience", True)}
    assert finding_of(results, "no_code_shift").numbers["row"]["unit"] == "adhd"
