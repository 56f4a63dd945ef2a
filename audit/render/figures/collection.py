"""Figures of a collection: its yield, its term groups and what the rules removed from them."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.charts import CRAWL_YEAR, DOCUMENTS, Scale, of_the_first, with_term_names
from ccaudit_audit.render.gallery import Chart, register_figure
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.reasons import ANY_C4, ANY_GATE, ANY_STUDY
from ccaudit_core.ledger.schema import STUDY_VARIANT

MAX_SERIES = 6
MAX_RULES = 12
BASELINE_ONLY = "baseline only"


def _by_year(data: pd.DataFrame) -> tuple[Figure, Axes]:
    figure, axes = charts.canvas(2.4)
    charts.lines(axes, with_term_names(data, "group"), CRAWL_YEAR, DOCUMENTS, "group")
    return figure, axes


@register_figure(section="collection")
def yields(results: Results) -> Chart | None:
    data, facts = of_the_first(MAX_SERIES, "group", results.tables["yields"]), results.facts["collection"]
    # Far below the target, the lines would lie flat on the axis.
    if data["year"].nunique() < 2 or 20 * data["documents"].max() < facts["target_documents"]:
        return None
    figure, axes = _by_year(data)
    axes.axhline(facts["target_documents"], color=style.INK, linewidth=0.8, linestyle="--", label="aim")
    axes.axhline(facts["short_below"], color=style.GREY, linewidth=0.8, linestyle=":", label="short below")
    axes.set_ylim(bottom=0)
    charts.legend(axes)
    return Chart(
        figure,
        data,
        caption="Documents kept for each target group and year, against the study's aim.",
        alt=f"Line chart. The target is met in {facts['targets_met']} of {facts['targets']} cases.",
    )


@register_figure(section="term_groups")
def term_group_years(results: Results) -> Chart | None:
    years, facts = results.tables["term_group_years"], results.facts["term_groups"]
    data = of_the_first(MAX_SERIES, "group", wording.where(years, group=[*facts["targets"], BASELINE_ONLY]))
    if data["year"].nunique() < 2:
        return None
    figure, axes = _by_year(data.replace({"group": {BASELINE_ONLY: "only a comparison word"}}))
    axes.set_ylim(bottom=0)
    return Chart(
        figure,
        data,
        caption=f"The {wording.count(facts['documents'])} documents, by what they mention and year fetched.",
        alt="Line chart of how many documents mention "
        f"{wording.listing(map(wording.term, facts['targets']), 'or')} in each year.",
    )


@register_figure(section="publication_years")
def publication_status(results: Results) -> Chart | None:
    facts = results.facts["publication_years"]
    data = pd.DataFrame(facts["yearly_shares"])
    names = {
        "in_window": f"{facts['first_year']} to {facts['last_year']}",
        "before_window": "earlier",
        "after_window": "later",
        "guessed": "only guessed",
        "missing_or_unparseable": "no date",
    }
    figure, axes = charts.canvas(2.4)
    below = 0 * data["pages"]
    for number, (column, name) in enumerate(names.items()):
        if (shares := data[column]).any():
            axes.bar(data["year"].astype(str), shares, 0.7, below, label=name, **charts.bar_look(number))
        below = below + shares
    axes.set(xlabel=CRAWL_YEAR.title, ylim=(0, 1))
    charts.set_scale(axes, "y", Scale("share", "Share of pages", "percent"))
    charts.legend(axes)
    return Chart(
        figure,
        data,
        caption=f"When each crawl's pages with a term were published (n = {wording.count(facts['pages'])}).",
        alt=f"Stacked bars. {wording.percent(facts['in_window_share'])} are dated {names['in_window']}.",
    )


@register_figure(section="triage_rules")
def triage_rules(results: Results) -> Chart | None:
    rules = results.tables["triage_rules"].head(MAX_RULES)
    if len(rules) < 2 or rules["target_hits"].iloc[0] < 10:
        return None
    data = rules.rename(columns={"target_share": "target terms", "baseline_share": "baseline terms"}).melt(
        "rule", ["target terms", "baseline terms"], "terms", "share"
    )
    data["rule"] = data["rule"].str.replace("signature:", "phrase: ").str.replace("url:", "address: ")
    return Chart(
        charts.bar_chart(data, "rule", Scale("share", "Share of hits rejected", "percent"), "terms"),
        data,
        caption="The share of target and of baseline hits that each triage rule rejects.",
        alt=f"Bar chart. {wording.text(rules['rule'].iloc[0])} rejects most target hits.",
    )


@register_figure(section="group_removals")
def group_removal_ratios(results: Results) -> Chart | None:
    ratios, facts = results.tables["group_removal_ratios"], results.facts["group_removals"]
    names = {
        ANY_STUDY: "The study's filters",
        ANY_GATE: "The study's quality rules alone",
        ANY_C4: "C4's rules",
        BLOCKLIST: "C4's blocklist alone",
    }
    ratios = wording.where(ratios, against=BASELINE_ONLY, group=facts["subjects"][:MAX_SERIES], too_few=False)
    data = pd.concat(wording.where(ratios, reason=reason).assign(rule=name) for reason, name in names.items())
    data = data[data["adjusted_ratio"] > 0]
    if data.empty:
        return None
    figure, axes = charts.canvas(charts.height_for(len(data) + 2))
    title = "Times as often as comparison pages"
    scale = Scale("adjusted_ratio", title, log=True, bounds=("adjusted_low", "adjusted_high"))
    charts.points_with_intervals(axes, with_term_names(data, "group"), "rule", scale, "group", reference=1)
    return Chart(
        figure,
        data,
        caption="How often the pages on each subject are removed. They are compared with pages of similar "
        "length that mention a comparison word instead. A dot on the dashed line means no difference. "
        + "The rows for C4 show what the cleaning rules of that corpus would do, if applied. "
        * (results.run["variant"] == STUDY_VARIANT)
        + charts.INTERVALS
        + " We ran many tests, so some apparent differences could be chance.",
        alt="Dot plot of how often the study's filters and C4's rules remove each subject.",
    )
