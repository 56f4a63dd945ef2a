"""DataTrove's codes in words, checked against the installed library."""

import ast
import re
from importlib.util import find_spec
from pathlib import Path

from ccaudit_core.filters.filter import Filter, Stage
from ccaudit_core.filters.quality.rules import REPEATED_NGRAM_LIMITS, TOP_NGRAM_LIMITS
from ccaudit_core.filters.reasons import DATATROVE, describe

FILTERS = Path(find_spec("datatrove").origin).parent / "pipeline/filters"
SOURCE = "\n".join(file.read_text("utf-8") for file in FILTERS.glob("*.py"))


def test_every_code_of_datatroves_filters_has_words():
    codes = set()
    for returned in re.findall(r'return False, (f?"[^"]+")', SOURCE):
        sizes = TOP_NGRAM_LIMITS if "top_" in returned else REPEATED_NGRAM_LIMITS
        code = ast.literal_eval(returned.removeprefix("f")).replace("{self.min_paragraphs}", "3")
        codes |= {code.format(n=n) for n in sizes}
    assert codes - {"empty", "domain", "subdomain", "url"} == DATATROVE.keys()
    assert len(set(DATATROVE.values())) == len(DATATROVE)


def test_a_pipelines_rule_has_words_and_keeps_its_code():
    rules = Filter("pipeline", "it", (Stage("q"),)).rules({"q": ["gopher_short_doc", "my_own"]})
    assert [(rule.code, rule.reason, rule.label) for rule in rules[1:]] == [
        ("q/gopher_short_doc", "gopher_short_doc", "too few words"),
        ("q/my_own", "my_own", "my_own"),
    ]
    assert describe("q/gopher_short_doc") == "too few words (q)"
