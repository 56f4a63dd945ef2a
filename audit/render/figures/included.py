"""The plain figures of what the text holds: languages, copies, leaks, personal data and the like."""

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, wording
from ccaudit_audit.render.charts import BOUNDS, DOCUMENTS, Scale
from ccaudit_audit.render.gallery import Chart, register_figure

LANGUAGES_SHOWN = BENCHMARKS_SHOWN = 12
NGRAM_WORDS, NGRAMS_SHOWN = 5, 15
KINDS = {"email": "E-mail address", "phone": "Phone number", "ip": "IP address"}
KINDS |= {"iban": "IBAN", "card": "Card number", "any": "Any of these"}
SHARE = Scale("share", "Share of documents", "percent")


@register_figure(section="languages")
def languages(results: Results) -> Chart | None:
    facts, data = results.facts["languages"], results.tables["languages"].head(LANGUAGES_SHOWN)
    if facts["too_few"] or len(data) < 2:
        return None
    read = results.tables["languages"]["documents"].sum()
    return Chart(
        charts.bar_chart(data, "name", SHARE),
        data,
        caption=f"The commonest languages (n = {wording.count(read)} documents).",
        alt=f"Bar chart. {data['name'].iloc[0]} leads with {wording.percent(data['share'].iloc[0])}.",
    )


@register_figure(section="duplicates")
def duplicate_group_sizes(results: Results) -> Chart | None:
    facts, sizes = results.facts["duplicates"], results.tables["duplicate_group_sizes"]
    data = sizes[sizes["copies"] != "1"].replace({"same": {"text": "Same text", "url": "Same URL"}})
    if facts["too_few"] or data.empty:
        return None
    data = data.assign(group=data["same"] + ", " + data["copies"] + " times")
    return Chart(
        charts.bar_chart(data, "group", DOCUMENTS),
        data,
        caption="Documents by how often their text or URL occurs "
        f"(n = {wording.count(facts['text_documents'])}; those that occur once are not shown).",
        alt=f"Bar chart. {wording.count(facts['text_repeated'])} documents share their text with another.",
    )


@register_figure(section="near_duplicates")
def near_duplicates(results: Results) -> Chart | None:
    facts, data = results.facts["near_duplicates"], results.tables["near_duplicates"]
    if facts["too_few"] or not facts["with_near_duplicate"]:
        return None
    lengths = data["words"].replace({"any": "Any number of"})
    data = data.assign(length=lengths + " words (n = " + data["texts"].map(wording.count) + ")")
    scale = Scale("share", "Texts with a near-duplicate", "percent", bounds=BOUNDS)
    intervals = "" if facts["low"] is None else ", with 95% intervals"
    return Chart(
        charts.dot_chart(data, "length", scale),
        data,
        caption=f"The share of distinct texts that have a near-duplicate, by length{intervals}.",
        alt=f"Dot chart. {wording.percent(facts['share'])} of all distinct texts have a near-duplicate.",
    )


@register_figure(section="ngrams")
def ngrams(results: Results) -> Chart | None:
    facts, table = results.facts["ngrams"], results.tables["ngrams"]
    data = table[(table["n"] == NGRAM_WORDS) & ~table["overlaps"] & ~table["blocklisted"]].head(NGRAMS_SHOWN)
    if facts["too_few"] or len(data) < 3:
        return None
    scale = Scale("share", "Share of documents", "percent", bounds=BOUNDS)
    intervals = ", with 95% intervals" if data["low"].notna().any() else ""
    return Chart(
        charts.dot_chart(data, "ngram", scale),
        data,
        caption=f"The commonest five-word sequences (n = {facts['sampled']:,} documents){intervals}. "
        "Those that overlap a commoner one or hold a blocklisted word are left out.",
        alt=f"Dot chart. The commonest stands in {wording.percent(data['share'].iloc[0])} of documents.",
    )


@register_figure(section="patents")
def patent_offices(results: Results) -> Chart | None:
    facts, data = results.facts["patents"], results.tables["patent_offices"].head(15)
    if facts["patents"] < facts["min_documents"]:
        return None
    data = data.assign(label=data["office"] + " (" + data["language"] + ")")
    return Chart(
        charts.bar_chart(data, "label", Scale("documents", "Patents", "count")),
        data,
        caption=f"The {wording.count(facts['patents'])} patents, by their office and its language.",
        alt=f"Bar chart. {data['name'].iloc[0]} comes first, with {wording.percent(data['share'].iloc[0])}.",
    )


@register_figure(section="machine_text")
def machine_signs(results: Results) -> Chart | None:
    facts = results.facts["machine_text"]
    if facts["with_sign"] < facts["min_documents"]:
        return None
    caption = f"Documents with each sign, a lower bound (n = {wording.count(facts['documents'])} examined)."
    if facts["years"] > 1:
        data = results.tables["machine_text_years"].query("sign != 'any'").dropna()
        # The lines of signs that never occur would hide each other.
        data = data[data["sign"].isin(data.loc[data["documents"] > 0, "sign"])]
        figure, axes = charts.canvas()
        share = Scale("share", "Share of the year's documents", "percent")
        charts.lines(axes, data, Scale("year", "Year of capture", "year"), share, series="label")
        return Chart(figure, data, caption, alt="Line chart of each sign's share of documents, by year.")
    data = results.tables["machine_text"].query("sign != 'any'").dropna()
    figure = charts.bar_chart(data, "label", DOCUMENTS)
    return Chart(figure, data, caption, alt="Bar chart of the number of documents with each sign.")


@register_figure(section="personal_data")
def personal_data(results: Results) -> Chart | None:
    facts = results.facts["personal_data"]
    if facts["too_few"] or not facts["any_documents"]:
        return None
    data = results.tables["personal_data"][["kind", "documents", "share"]].replace({"kind": KINDS})
    return Chart(
        charts.bar_chart(data, "kind", SHARE),
        data,
        caption=f"Documents with each kind of personal data (n = {wording.count(facts['documents'])}).",
        alt=f"Bar chart. {wording.percent(facts['any_share'])} of documents hold at least one kind.",
    )


@register_figure(section="contamination")
def contamination(results: Results) -> Chart | None:
    data = pd.DataFrame(results.facts["contamination"]["worst"][:BENCHMARKS_SHOWN])
    if data.empty:
        return None
    data = data.assign(item=(data["title"] + " (" + data["field"] + ")").str.replace("_", " "))
    return Chart(
        charts.bar_chart(data, "item", Scale("leaked_rate", "Test items found in the corpus", "percent")),
        data,
        caption="The share of each benchmark's test items that appear in the corpus. An item can have "
        "several parts, such as a question and an answer. The word in brackets says which part we searched "
        "for.",
        alt=f"Bar chart of benchmarks. The longest bar is for “{data['title'].iloc[0]}”: "
        f"{wording.percent(data['leaked_rate'].iloc[0])} of its test items appear in the corpus.",
    )
