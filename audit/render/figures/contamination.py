"""The share of each benchmark that the corpus holds."""

import pandas as pd

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.gallery import Chart, register_figure

SHOWN = 12


@register_figure("contamination", section="contamination")
def contamination(results: Results) -> Chart | None:
    table, facts = results.tables["contamination"], results.facts["contamination"]
    found = (
        table[table["ngram_matched"] > 0]
        .sort_values("ngram_rate", ascending=False, kind="stable")
        .head(SHOWN)
    )
    if found.empty:
        return None
    tests = {
        f"{facts['ngram_words']}-gram overlap": "ngram_matched",
        "Exact": "matched",
        f"Exact, {facts['min_words']} words or more": "long_matched",
    }
    if found["ngram_matched"].equals(found["matched"]):
        del tests[f"{facts['ngram_words']}-gram overlap"]
    items = found["benchmark"] + ": " + found["field"]
    data = pd.concat(
        pd.DataFrame({"item": items, "test": test, "found": found[column], "examples": found["examples"]})
        for test, column in tests.items()
    ).reset_index(drop=True)
    data["rate"] = data["found"] / data["examples"]
    figure, axes = charts.canvas(charts.height_for(len(data)) * 0.85 + 0.4)
    charts.ranked_bars(axes, data, "item", Scale("rate", "Examples found in the corpus", "percent"), "test")
    return Chart(
        figure,
        data,
        caption=f"The most contaminated of {wording.plural(len(table), 'benchmark field')}, by test "
        f"(n = {wording.plural(facts['examples'], 'item')} in all).",
        alt=f"Bar chart of contamination rates. The highest is that of {items.iloc[0]}.",
    )
