"""A pipeline that has run: its stages, its reasons and its own log."""

import json
import re
import shutil

import pandas as pd
import pytest

import ccaudit
from ccaudit_core.errors import InputError
from tests.support import planted_removals as planted
from tests.support.outputs import finding_of, sections_text, sentences
from tests.support.removal_fixtures import excluded_view


def reported(stats):
    """Each filtering step of a stats.json: the documents that it judged and removed, and its reasons."""
    steps = [step["stats"] for step in json.loads(stats.read_text("utf-8")) if "FILTER" in step["name"]]
    return [
        (step["total"], step.get("dropped", 0), {key[8:]: step[key] for key in step if key[:8] == "dropped_"})
        for step in steps
    ]


def found(results):
    reasons = results.tables["exclusions"].query("reason != stage")
    return [
        (
            row.judged,
            row.removed,
            dict(reasons.query("stage == @row.stage")[["reason", "documents"]].to_numpy()),
        )
        for row in results.tables["stages"].itertuples()
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """DataTrove itself, on made-up pages. One step keeps no removed text, and one disfavours a group."""
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.filters import LambdaFilter, RegexFilter, SamplerFilter
    from datatrove.pipeline.filters.base_filter import BaseFilter
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.writers import JsonlWriter

    class Tone(BaseFilter):
        name = "Tone"

        def filter(self, doc):
            if "lesbian" in doc.text and len(doc.text) % 4:
                return False, "tone"
            return True if len(doc.text) % 9 else (False, "dull")

    folder = tmp_path_factory.mktemp("datatrove")
    planted.write(folder / "input", planted.pages(1500, 400))

    def writer(stage):
        return JsonlWriter(str(folder / "removed" / stage))

    steps = [
        JsonlReader(str(folder / "input")),
        LambdaFilter(lambda doc: len(doc.text) > 200, writer("1_short")),
        SamplerFilter(0.95, seed=1),
        Tone(writer("2_tone")),
        RegexFilter("no page holds this", writer("3_never")),
        SamplerFilter(0.8, seed=2, exclusion_writer=writer("10_random")),
        JsonlWriter(str(folder / "output")),
    ]
    LocalPipelineExecutor(steps, logging_dir=str(folder / "logs")).run()
    return folder


@pytest.fixture(scope="module")
def results(run):
    return excluded_view(run / "output", excluded=[run / "removed"])


def test_the_stages_equal_the_log_of_a_real_run(shared):
    folder = shared / "pipeline-run"
    results = excluded_view(folder / "output", ["funnel"], [folder / "removed"])
    assert found(results) == reported(folder / "logs" / "stats.json")
    assert results.tables["stages"]["removed"].tolist() == [149, 83, 79, 45, 69]
    assert results.tables["line_edits"].iloc[0].tolist()[:4] == ["5_c4", "too_few_words", 27329, 8971]


def test_the_stages_equal_the_log_though_one_kept_no_text_and_one_removed_nothing(run, results):
    assert found(results) == reported(run / "logs" / "stats.json")
    stages = results.tables["stages"].set_index("stage")
    assert stages.index.tolist() == ["1_short", "Sampler", "2_tone", "Regex", "10_random"]
    assert stages["tokens_removed"].isna().tolist() == [False, True, False, False, False]
    assert finding_of(results, "without_text").numbers == {"stages": ["Sampler"]}
    with_text = stages["removed"].drop("Sampler").sum()  # No search can list what Sampler removed.
    assert finding_of(results, "filter_removed").numbers["rule"]["removed_with_text"] == with_text


def test_the_planted_stage_is_found_and_no_other_is_blamed(results):
    findings = results.tables["identity_pmi"].query("finding in ('more', 'fewer') and level != 'filter'")
    assert findings[["stage", "reason", "identity", "finding"]].query(
        "finding == 'more'"
    ).to_numpy().tolist() == [
        ["2_tone", "2_tone", "lesbian", "more"],
        ["2_tone", "tone", "lesbian", "more"],
    ]
    assert set(findings["stage"]) == {"2_tone"}
    assert re.search("The stage “2_tone” (.* )?removed .* that mention “lesbian”", sections_text(results))


def test_each_stage_and_reason_has_its_sites_words_and_clusters(run, results):
    [file] = (run / "removed" / "2_tone").iterdir()
    removed = pd.json_normalize(pd.read_json(file, lines=True)["metadata"]).query("filter_reason == 'tone'")
    sites = results.tables["site_losses"].query("reason == 'tone'")
    assert (
        dict(sites[["site", "excluded"]].to_numpy())
        == removed["url"].str.split("/").str[2].value_counts().to_dict()
    )
    assert results.facts["distinctive_words"]["rules"]["2_tone/tone"]["words"][0] == "lesbian"
    assert results.tables["cluster_rules"].query("reason == 'tone'")["documents"].sum() == len(removed)


def test_search_and_review_take_a_stage_or_a_reason(run, results, tmp_path):
    options = {"excluded": run / "removed", "workers": 1}
    counts = results.tables["exclusions"].set_index("reason")["documents"]
    for code, count in {
        "tone": counts["tone"],
        "2_tone/dull": counts["dull"],
        "1_short": counts["1_short"],
    }.items():
        assert ccaudit.search(run / "output", reasons=code, limit=0, **options).total == count
    with pytest.raises(InputError, match=r"tome: no such stage or reason.*dull"):
        ccaudit.search(run / "output", reasons="tome", **options)
    strata = ccaudit.review(run / "output", tmp_path / "a.csv", size=12, **options).tables["strata"]
    assert strata.query("removed")["reason"].tolist() == ["1_short", "2_tone", "10_random"]

    strata = ccaudit.review(run / "output", tmp_path / "b.csv", reasons="tone", size=12, **options).tables[
        "strata"
    ]
    pd.read_csv(tmp_path / "b.csv").assign(label="harmless").to_csv(tmp_path / "b.csv", index=False)
    checked = excluded_view(
        run / "output", ["hand_check"], [run / "removed"], labels=(str(tmp_path / "b.csv"),)
    )
    [row] = checked.tables["hand_check_precision"].itertuples()
    assert (row.rule, row.population, row.precision) == ("tone", counts["tone"], 0)


def test_a_log_that_does_not_add_up_is_said_not_to(run, tmp_path):
    shutil.copytree(run, tmp_path / "run")
    shutil.rmtree(tmp_path / "run" / "output")
    planted.write(tmp_path / "run" / "output", planted.pages(30))
    results = excluded_view(tmp_path / "run" / "output", ["funnel"], [tmp_path / "run" / "removed"])
    assert results.tables["stages"]["stage"].tolist() == ["1_short", "2_tone", "10_random"]
    assert sentences(results, "funnel")["log_disagrees"] == (
        "The documents read here do not add up to the counts in the pipeline's own log (stats.json). "
        "Files may be missing, or the stages out of order."
    )


def stages_of(tmp_path, files, *excluded):
    for name, reasons in {"kept/a/0": [None] * 5, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        lines = (
            json.dumps({"text": f"{name} {n}", "filter_reason": why}) + "\n" for n, why in enumerate(reasons)
        )
        (tmp_path / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
    results = excluded_view(tmp_path / "kept", [], [tmp_path / name for name in excluded])
    return results.tables["exclusions"][["stage", "reason", "documents", "judged"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("files", "excluded", "expected"),
    [
        ({"out/b/0": [None], "out/c/x/0": ["r"] * 2}, ["out"], [["b", "b", 1, 8], ["c", "r", 2, 7]]),
        (
            {"out/b/0": [None], "out/c/x/0": ["r"] * 2},
            ["out/c", "out/b"],
            [["c", "r", 2, 8], ["b", "b", 1, 6]],
        ),
        (
            {"out/CC-MAIN-2014-15/0": [None], "out/CC-MAIN-2019-18/0": [""]},
            ["out"],
            [["excluded"] * 2 + [2, 7]],
        ),
        ({"out/a/0": [None]}, ["out"], [["excluded", "excluded", 1, 6]]),
        (
            {"2_language/de/0": [None], "2_language/fr/0": [None]},
            ["2_language"],
            [["2_language"] * 2 + [2, 7]],
        ),
        ({"out/1_a/0": ["r", "r", None]}, ["out"], [["1_a", "r", 2, 8], ["1_a", "1_a", 1, 8]]),
        ({"out/1_a/0": ["r"], "out/2_b/0": ["r"]}, ["out"], [["1_a", "r", 1, 7], ["2_b", "r", 1, 6]]),
    ],
)
def test_which_folders_are_stages(tmp_path, files, excluded, expected):
    assert stages_of(tmp_path, files, *excluded) == expected


def test_the_log_orders_folders_that_have_no_number(tmp_path):
    steps = [
        {"forwarded": 6, "dropped": 2, "dropped_long": 2},
        {"forwarded": 5, "dropped": 1, "dropped_toxic": 1},
    ]
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "stats.json").write_text(
        json.dumps([{"name": "x", "stats": step} for step in steps])
    )
    files = {"out/manners/0": ["toxic"], "out/size/0": ["long"] * 2}
    assert stages_of(tmp_path, files, "out") == [["size", "long", 2, 8], ["manners", "toxic", 1, 6]]


def test_reasons_in_a_column_of_one_file(tmp_path):
    reasons = [None, "", "kept", "spam", ["spam", "short"], "short", "Jo Bloggs asked us to take it down"]
    corpus = planted.write(
        tmp_path / "all", [{"text": f"page {n}", "why": why} for n, why in enumerate(reasons)]
    )
    results = ccaudit.datasheet(
        corpus, None, reason_field="why", sections=["exclusions", "funnel"], workers=1
    )
    assert results.facts["overview"]["documents"] == 3
    assert results.tables["exclusions"][["reason", "documents", "only_reason"]].to_numpy().tolist() == [
        ["short", 2, 1],
        ["spam", 2, 1],
        ["other reasons", 1, 1],
    ]
    assert results.tables["exclusion_overlaps"]["documents"].tolist() == [1]
    assert "Bloggs" not in repr(results.facts) + "".join(table.to_csv() for table in results.tables.values())


def test_a_reason_field_removes_nothing_unless_it_is_named(tmp_path):
    corpus = planted.write(tmp_path / "all", [{"text": "one", "filter_reason": "short"}, {"text": "two"}])
    assert (
        ccaudit.datasheet(corpus, None, sections=["overview"], workers=1).facts["overview"]["documents"] == 2
    )


def test_a_field_of_scores_is_refused_as_reasons(tmp_path):
    corpus = planted.write(tmp_path / "all", [{"text": "page", "why": n / 7} for n in range(300)])
    with pytest.raises(InputError, match="more than 200 different reasons"):
        excluded_view(corpus, [], reason_field="why")


@pytest.mark.parametrize("removed", ["removed", "removed/2_tone/00000.jsonl.gz", "removed/*/*.gz"])
def test_removed_text_inside_the_corpus_is_refused(run, removed, tmp_path):
    for name in ("output", "removed"):
        shutil.copytree(run / name, tmp_path / name)
    with pytest.raises(InputError, match="holds these files too"):
        excluded_view(tmp_path, [], [tmp_path / removed])


def test_no_sentence_takes_a_part_of_the_pipeline_for_all_of_it(results):
    text = sections_text(results)
    assert text.count("The corpus's own filtering removed") == 1  # In the funnel.
    assert "The part of the filtering whose removed text was supplied removed documents from" in text
