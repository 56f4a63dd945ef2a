"""Made-up results whose every text is hostile to some format, with a section and a figure for them."""

import pandas as pd

from ccaudit_audit.engine.results import Findings, NotMeasured, Results, Section
from ccaudit_audit.engine.run_record import blank_run
from ccaudit_audit.render import charts
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure
from ccaudit_core.filters.c4.as_filter import c4_what_if
from ccaudit_core.filters.c4.rules import PAPER

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=http://127.0.0.1:9/x>",
    "![a](b.png) [c](javascript:d)",
    "{{ 7*7 }} {% raw %}",
    r"_ % & # $ \ { ~ ^",
    r"\input{x} ^^5c --",
    "$a^b$ $",
    '#panic("x") ] " //',
    "=1+1",
    "@SUM(A1);-2+3",
    "**a** `b` | &lt;",
    "'; DROP TABLE x;",
    "# 1. [x]",
]
OTHER_SCRIPTS = "中文 русский عربي ελληνικά 😀 żółć ħ"
TERMINAL_ESCAPE = "\x1b[31mred\x07\u202e"
FOLDED = "foldedword"
TOKENS = 7_654_321
SECTION = """\
{% block title %}Planted{% endblock %}
{% block findings %}
The largest has {{ facts.top_tokens | plural("token") }}, or {{ facts.top_share | percent }}.
{% endblock %}
{% block body %}
{% for word in tables.planted.word %}
{{ word }}

- **{{ word }}** and `{{ word }}`

{{ command("search", word) }}
{% endfor %}
{{ figure("planted") }}
{% call content_note() %}
{{ table("folded", caption="Folded.", rows=[{"word": "foldedword"}]) }}
{% endcall %}
{{ table("planted", {"word": "Word", "tokens": "Tokens", "share": ("Share", "percent"),
                     ("low", "high"): ("95% interval", "percent")},
         "Planted " ~ run.corpus ~ ".", limit=none) }}
{% endblock %}
{% block method %}Words were {{ tables.planted.word | listing }} {{ cite("spacy") }}.{% endblock %}
{% block limit %}All of it is made up.{% endblock %}
"""


@register_figure(section="planted", name="planted")
def planted_figure(results):
    data = results.tables["planted"]
    figure, axes = charts.canvas(charts.height_for(len(data)))
    charts.ranked_bars(axes, data, "word", Scale("tokens", "Tokens", "count"))
    return Chart(figure, data, f"Tokens of {HOSTILE[4]}.", f'Bars for "{HOSTILE[0]}".')


def planted_results(planted=True):
    words = [*HOSTILE, OTHER_SCRIPTS, TERMINAL_ESCAPE, "w" * 300]
    table = pd.DataFrame({"word": words, "tokens": [TOKENS, 9, 1000, *range(100, 97 + len(words))]})
    table["share"] = [0.4321, None, *[0.01] * (len(words) - 2)]
    table["low"], table["high"] = table.share / 2, table.share * 2
    size = {"documents": 12_345, "tokens": 98_765_432, "bytes": 10**9}
    size |= {"empty_documents": 0, "approximate_documents": 0}
    facts = {
        "top_tokens": TOKENS,
        "top_share": 0.4321,
        "by_word": dict.fromkeys(words, 1),
        "name": HOSTILE[4],
    }
    sections = [
        Section(
            "overview", "metadata", Findings({"overview": pd.DataFrame([{"variant": "all", **size}])}, size)
        ),
        *[Section("planted", "included", Findings({"planted": table}, facts))] * planted,
        Section("absent", "excluded", None, NotMeasured("No answers yet.", "ccaudit lookup --corpus CORPUS")),
    ]
    file = {"name": "a_b.jsonl", "size": 1, "format": "JSON Lines", "text_field": "text", "url_field": None}
    run = blank_run("my $corpus_#1 <b>") | {
        "variant": "all",
        "filters": [c4_what_if(PAPER, ()).described()],
        "rules": "paper",
        "seed": 123,
        "sample": 100,
        "files": [file],
        "versions": {"ccaudit": "0"},
    }
    return Results(run, {section.name: section for section in sections})
