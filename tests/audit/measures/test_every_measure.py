"""No measure goes untried where the real samples are absent."""

import pytest

from ccaudit_audit.engine.measure import all_measures
from tests.support.made_up_resources import varied_pages
from tests.support.samples import measure, write_corpus

# These report what another command stored, and are tested with that command.
NEED_ANOTHER_COMMAND = {"first_archived", "hand_check", "probe"}


@pytest.mark.usefixtures("made_up_resources")
def test_each_measure_gives_findings_on_made_up_resources(demo_corpus, tmp_path):
    foreign = measure(write_corpus(tmp_path / "pages.jsonl", varied_pages()))
    measured = foreign.facts.keys() | measure(demo_corpus).facts.keys()
    ours = {kind.name for kind in all_measures() if kind.__module__.startswith("ccaudit_audit.")}
    assert ours - measured == NEED_ANOTHER_COMMAND
