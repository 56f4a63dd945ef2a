"""What the sections say, above all when there is little to say."""

import re

import pytest

from ccaudit_audit.render import gallery
from tests.support import planted_removals as planted
from tests.support.legibility import label_faults
from tests.support.outputs import sections_text, sentences
from tests.support.removal_fixtures import excluded_view


def test_a_what_if_is_headed_as_one_and_hides_blocked_words(what_if):
    text = sections_text(what_if)
    assert all(heading.endswith("(what-if)") for heading in re.findall("^### .*", text, re.MULTILINE))
    assert re.search("would remove .* that mention “lesbian”", text)
    assert "zork" in text and "zork" not in re.sub("<details>.*?</details>", "", text, flags=re.DOTALL)


def test_no_label_is_clipped_or_collides(what_if):
    charts = {
        name: chart for name in gallery.figure_names(what_if) if (chart := gallery.chart(what_if, name))
    }
    assert " ".join(charts) == (
        "blocklist_entries cluster_map distinctive_words identity_pmi kept_and_removed pipeline_flow "
        "removals_by_rule site_losses text_map"
    )
    assert not {name: faults for name, chart in charts.items() if (faults := label_faults(chart.figure))}


def test_a_missing_blocklist_is_not_measured_and_never_zero(pages, tmp_path):
    results = excluded_view(planted.write(tmp_path / "corpus", pages[:40]))
    assert results.sections["blocklist"].not_measured
    assert not [name for name, table in results.tables.items() if re.search(r"\bblocklist", table.to_csv())]
    assert "(without its blocklist) would remove" in sections_text(results)


def test_a_blocklist_that_removes_nothing_says_so(reached, blocklist, tmp_path):
    clean = [page for page in reached[:150] if not planted.blocked(page)]
    results = excluded_view(planted.write(tmp_path / "corpus", clean), blocklist=blocklist)
    assert f"would remove 0 of the {len(clean)} documents" in sentences(results, "blocklist")["blocked"]
    assert results.tables["clusters"].empty and results.tables["blocklist_entries"].empty
    assert results.tables["identity_pmi"].query("reason == 'blocklist'")["pmi"].isna().all()
    assert gallery.chart(results, "identity_pmi") is None


@pytest.mark.parametrize(
    ("texts", "saying"),
    [
        (
            ["the zork and the woman", "the zork and the man", "the zork of it", "", "tea"],
            "only 3 English documents, too few for a finding",
        ),
        (
            ["the zork had tea and cake with jam"] * 12 + ["that is the tea"] * 12,
            "too few words, or are too alike",
        ),
        ([f"this is the zork of {number}" for number in range(12)] + ["that is the tea"], "too few words"),
    ],
)
def test_too_little_gives_counts_and_no_finding(texts, saying, tmp_path):
    records = [{"text": text, "filter_reason": "zork" if "zork" in text else None} for text in texts]
    results = excluded_view(planted.write(tmp_path / "corpus", records), reason_field="filter_reason")
    text = sections_text(results)
    assert saying in text and not re.search(r"\bnan\b|undefined", text, re.IGNORECASE)
    assert results.facts["exclusions"]["excluded"] == sum("zork" in each for each in texts)
    assert (results.tables["identity_pmi"]["finding"] == "").all()
