"""A corpus's topics beside the web's, and those of what a filter keeps and removes."""

import numpy as np

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import INTERVALS, Scale
from ccaudit_audit.render.figures.disparities import ADJUSTED, dots, with_kinds
from ccaudit_audit.render.figures.exclusions import rows_of, what_if
from ccaudit_audit.render.gallery import Chart, register_figure

ROW_INCHES = 0.13
MAX_GROUPS = 3


@register_figure(section="topics")
def topics(results: Results) -> Chart | None:
    data = results.tables["topics"]
    documents = data["documents"].sum()
    if results.facts["topics"]["too_few"]:
        return None
    figure, (left, right) = charts.panels(1, 2, 0.7 + ROW_INCHES * len(data), sharey=True)
    charts.ranked_bars(left, data, "topic", Scale("share", "Share of documents", "percent"))
    rows = np.arange(len(data))
    right.barh(rows, data["share_of_tokens"], 0.72, color=style.LIGHT_BLUE, label="This corpus")
    right.plot(data["web_share_of_tokens"], rows, "D", markersize=3, color=style.INK, label="The web")
    right.tick_params(axis="y", length=0)
    charts.set_scale(right, "x", Scale("share_of_tokens", "Share of tokens", "percent"))
    charts.legend(right)
    return Chart(
        figure,
        data,
        f"The topics of {wording.plural(documents, 'English document')}. For comparison, the diamonds "
        "show a large sample of the web.",
        f"Bar charts of the 24 topics. The largest are {wording.listing(data['topic'].head(3))}.",
    )


@register_figure(section="topic_losses")
def topic_losses(results: Results) -> Chart | None:
    facts = results.facts["topic_losses"]
    rule = facts["leading"]
    kept = rule["documents"] - rule["excluded"]
    rows = rows_of(rule, results.tables["topic_losses"]).set_index("topic").loc[facts["order"]].reset_index()
    if rows.empty or min(rule["excluded"], kept) < facts["min_documents"]:
        return None
    data = with_kinds(rows.assign(is_clear=True), rows["topic"])
    figure, (left, right) = charts.panels(1, 2, 0.7 + ROW_INCHES * max(len(data), 6), sharey=True)
    places = np.arange(len(data))
    for number, (side, name) in enumerate({"kept": "Kept", "removed": "Removed"}.items()):
        shifted = places - 0.2 + 0.4 * number
        left.barh(
            shifted, data[f"share_of_{side}"], 0.4, color=style.COLOURS[number], linewidth=0, label=name
        )
    charts.set_scale(left, "x", Scale("share_of_kept", "Share of kept, or of removed", "percent"))
    left.tick_params(axis="y", length=0)
    dots(right, data, ADJUSTED, 1)
    charts.legend(left)
    return Chart(
        figure,
        rows,
        f"{what_if(rule)}Which topics {rule['phrase']} removes. The bars compare the {wording.count(kept)} "
        f"English documents kept with the {wording.count(rule['excluded'])} removed. On the right, a dot on "
        "the dashed line means no difference from other topics. Brackets count each topic's documents. "
        + INTERVALS,
        f"Bars and dots for {len(data)} topics, by their rate of removal.",
    )


@register_figure(section="group_topics")
def group_topics(results: Results) -> Chart | None:
    shown, fewest = (results.facts["group_topics"][name] for name in ("largest", "min_documents"))
    table = wording.where(results.tables["group_topics"], dated_by="captured")
    data = table[table["topic"].isin(shown) & (table["group_documents"] >= fewest)]
    data = charts.of_the_first(MAX_GROUPS, "group", data)
    if data["year"].nunique() < 2:
        return None
    share = Scale("share", "Share of the group's documents", "percent")
    titles = data["group"].map(wording.term)
    return Chart(
        charts.line_panels(data, titles, charts.CRAWL_YEAR, share, "topic"),
        data,
        "The commonest topics of the English documents on each of the study's subjects. Years with fewer "
        "than 10 documents are left out.",
        f"Line charts of the shares of {wording.listing(shown)}, by year.",
    )
