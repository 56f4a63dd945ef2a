"""What a user's own stages removed, in words. A stage's name is no evidence of that."""

from ccaudit_audit.engine import Results, records
from ccaudit_core.filters.reasons import RARE_REASONS, kind_of_text

_SAYS_NOTHING = ("Lambda", "unnamed step")  # What a pipeline's log calls a step that has no name.


def stage_words(results: Results) -> dict[str, str]:
    """By a stage's name: from its recorded reasons, or else its step in the log, or else the text itself."""
    words, tables = {}, results.tables
    for stage in results.facts.get("language_losses", {}).get("stages", ()):
        if 2 * stage["other_removed"] > max(stage["removed"], stage["other_judged"]):
            words[stage["stage"]] = "mostly non-English text"
    for row in records(tables["pipeline_steps"]) if "pipeline_steps" in tables else ():
        if row["step"] not in (row["stage"], *_SAYS_NOTHING):
            words[row["stage"]] = f"logged as “{row['step']}”"
    reasons = tables["exclusions"].query("documents > 0").groupby("stage") if "exclusions" in tables else ()
    for name, rows in reasons:
        kinds = rows.groupby(rows["reason"].map(kind_of_text))["documents"].sum()
        if (kind := kinds.idxmax()) not in map(kind_of_text, (str(name), RARE_REASONS)):
            share = kinds[kind] / kinds.sum()
            words[name] = ("" if share == 1 else "mostly " if share > 0.5 else "often ") + str(kind)
    own = (each for each in results.run["filters"] if len(each["stages"]) > 1 and not each["hypothetical"])
    names = [stage["name"] for each in own for stage in each["stages"] if not stage["reasons"]]
    return {name: words[name] for name in names if name in words}
