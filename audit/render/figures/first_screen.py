"""The picture that opens a datasheet: what the leading filter kept, and what each stage removed."""

from itertools import cycle

import pandas as pd

from ccaudit_audit.engine import Results
from ccaudit_audit.render import charts, style, wording
from ccaudit_audit.render.figures.exclusions import caption
from ccaudit_audit.render.gallery import Chart, register_figure

STAGES_NAMED = 5
# From dark to light and back, so that neighbours differ in grey too.
_REMOVED_COLOURS = ("#a8380a", "#f3b562", "#d9641e", "#fbe0b0", "#6b2506", "#b9b2aa")
_BAR_INCHES, _LEGEND_ROW_INCHES = 0.25, 0.19
_LEGEND_CHARACTERS, _LEGEND_POINTS = 86, 9  # Large enough for a phone.


@register_figure("kept_and_removed", section="funnel")
def kept_and_removed(results: Results) -> Chart | None:
    if "stages" not in results.tables or not results.facts["funnel"]["read"]:
        return None
    leading, stages = results.facts["funnel"]["filters"][0], results.tables["stages"]
    stages = stages[(stages["filter"] == leading["code"]) & (stages["removed"] > 0)]
    named = (
        stages if len(stages) <= STAGES_NAMED + 1 else stages.nlargest(STAGES_NAMED, "removed").sort_index()
    )
    parts = [("Would be kept" if leading["hypothetical"] else "Kept", leading["kept"])]
    parts += zip(named["rule"], named["removed"], strict=True)
    if len(named) < len(stages):
        parts.append(("other stages", stages["removed"].drop(named.index).sum()))
    data = pd.DataFrame(parts, columns=["part", "documents"])

    labels = [
        f"{style.INTO_LEGEND}{style.label(part, 44)}: {wording.count(documents)}" for part, documents in parts
    ]
    columns = max(1, min(len(labels), _LEGEND_CHARACTERS // (max(map(len, labels)) + 5)))
    figure, axes = charts.canvas(_BAR_INCHES + 0.12 + _LEGEND_ROW_INCHES * -(-len(labels) // columns))
    colours, start = cycle((style.COLOURS[0], *_REMOVED_COLOURS)), 0
    for label, documents in zip(labels, data["documents"], strict=True):
        axes.barh(0, documents, left=start, color=next(colours), label=label, linewidth=0)
        start += documents
    axes.set(xlim=(0, start), ylim=(-0.4, 0.4))
    axes.set_axis_off()
    axes.legend(
        loc="upper left",
        bbox_to_anchor=(0, -0.1),
        ncols=columns,
        borderaxespad=0.1,
        borderpad=0.1,
        handlelength=1,
        fontsize=_LEGEND_POINTS,
        handletextpad=0.4,
        columnspacing=1.2,
    )
    verb = "would remove" if leading["hypothetical"] else "removed"
    documents = wording.plural(leading["read"], "document")
    return Chart(
        figure,
        data,
        caption(
            leading,
            f"What {leading['phrase']} {verb} at each stage, of {documents}.",
        ),
        "A bar of all the documents, in parts. " + "; ".join(label[1:] for label in labels) + ".",
    )
