"""What excluded text says: its words, and its documents in a plane."""

import pandas as pd
from matplotlib.figure import Figure

from ccaudit_audit.engine.results import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import Scale
from ccaudit_audit.render.figures.exclusions import caption
from ccaudit_audit.render.gallery import Chart, register_figure

WORDS_DRAWN = 12
CLUSTERS_COLOURED = 7
_X, _Y = Scale("x", "First principal component"), Scale("y", "Second principal component")


def word_panels(words: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """A panel for each value of `side`."""
    figure, panels = charts.panels(1, len(titles), charts.height_for(WORDS_DRAWN) + 0.2)
    for axes, (side, title) in zip(panels, titles.items(), strict=True):
        part = words[words["side"] == side]
        if len(part):
            charts.ranked_bars(axes, part.assign(z=part["z"].abs()), "word", Scale("z", "Weighted log-odds"))
        else:
            axes.set_axis_off()
        axes.set_title(title)
    return figure


@register_figure("distinctive_words", section="distinctive_words")
def distinctive_words(results: Results) -> Chart | None:
    words = results.tables["distinctive_words"]
    if words.empty:
        return None
    reason = words["reason"].iloc[0]
    data = words[words["reason"] == reason].groupby("side").head(WORDS_DRAWN)
    rule = results.facts["distinctive_words"]["rules"][reason]
    sizes = f"n = {wording.count(rule['excluded'])} and {wording.plural(rule['included'], 'document')}"
    return Chart(
        word_panels(data, {"excluded": "Excluded text", "included": "Included text"}),
        data,
        caption(
            results,
            f"The words that most mark excluded and included text ({wording.reason(reason)}; {sizes}).",
        ),
        "Two bar charts of words, ranked by their weighted log-odds. The table beside them lists the words.",
    )


@register_figure("text_map", section="distinctive_words")
def text_map(results: Results) -> Chart | None:
    data, rules = results.tables["text_map"], results.facts["distinctive_words"]["rules"]
    if data.empty:
        return None
    planes = dict(iter(data.groupby("reason", sort=False)))
    figure, panels = charts.panels(1, len(planes), 3.1)
    notes = []
    for axes, (reason, points) in zip(panels, planes.items(), strict=True):
        charts.scatter(axes, points.sort_values("side", ascending=False, kind="stable"), _X, _Y, "side")
        axes.set_title(wording.reason(reason).capitalize())
        sides = points["side"].value_counts()
        if sides["included"] < sides["excluded"]:  # The fewer lie on top.
            axes.collections[0].set_zorder(3)
        notes.append(
            f"{wording.reason(reason)}: n = {wording.count(sides['excluded'])} excluded and "
            f"{wording.count(sides['included'])} included, "
            f"{wording.percent(rules[reason]['plane_variance_share'])} of the variance"
        )
    return Chart(
        figure,
        data,
        caption(results, f"Sampled documents by TF-IDF and PCA, one point each ({'; '.join(notes)})."),
        "Scatter plot of excluded and included documents. Points that are close use similar words.",
    )


@register_figure("cluster_map", section="clusters")
def cluster_map(results: Results) -> Chart | None:
    data, facts = results.tables["cluster_map"], results.facts["clusters"]
    if data.empty:
        return None
    figure, axes = charts.canvas(3.8)
    coloured = data["cluster"] <= CLUSTERS_COLOURED
    if not coloured.all():
        rest = data[~coloured]
        axes.scatter(rest["x"], rest["y"], 5, style.GREY, alpha=0.4, linewidths=0, label="smaller clusters")
    largest = data[coloured].sort_values("cluster", kind="stable")
    charts.scatter(axes, largest.assign(name="cluster " + largest["cluster"].astype(str)), _X, _Y, "name")
    return Chart(
        figure,
        data,
        caption(
            results,
            f"Removed documents by TF-IDF and PCA, one point each (n = {wording.count(len(data))} of the "
            f"{wording.count(facts['documents'])} clustered). The plane holds "
            f"{wording.percent(facts['plane_variance_share'])} of the variance.",
        ),
        f"Scatter plot of removed documents in {facts['clusters']} clusters, with the largest marked.",
    )
