"""How much of the corpus is flagged as adult, and how far that flag can be trusted."""

from collections.abc import Iterator, Mapping

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import NOT_FOUND, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.engine.finding import CONCERNS
from ccaudit_audit.fields import adult
from ccaudit_audit.stats.intervals import share_drawn_singly
from ccaudit_audit.stats.shares import columns
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.fields import UNKNOWN
from ccaudit_core.text.english import languages_of
from ccaudit_core.text.language_codes import NAMES

# Model-labelled real pages. docs/evaluation.md has the method, and a test holds these numbers to the pages.
CHECKED = {
    "en": {"flags_read": 72, "correct": 58, "pages_sought": 126, "pages_found": 58},
    "zh": {"flags_read": 17, "correct": 17, "pages_sought": 27, "pages_found": 17},
}
_VALUES = {"yes": "Flagged as adult", "no": "Not flagged", UNKNOWN: "Not judged"}


@engine.register("adult", view="included", place=12)
class AdultPages(engine.Measure):
    partials = {"flags": engine.Sum("adult", "language")}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        flags, codes = adult.Adult()(documents), [code or UNKNOWN for code in languages_of(documents)]
        return {"flags": engine.table_of(adult=flags, language=codes, documents=1, bytes=documents.sizes)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        counts = merged.frame("flags")
        table = counts.groupby("adult")[["documents", "bytes"]].sum().reindex(list(_VALUES), fill_value=0)
        table[["share", "share_of_bytes"]] = table / table.sum()
        flagged, unjudged = (table.to_dict("index")[value] for value in ("yes", UNKNOWN))
        documents = int(table["documents"].sum())
        if unjudged["documents"] == documents:
            languages = " and ".join(NAMES[code] for code in CHECKED)
            raise engine.NotMeasured(
                f"We flag adult pages only in {languages}. In this corpus, read a sample instead.",
                "ccaudit review --corpus CORPUS --by corpus",
            )
        # The accuracy to quote is that in the language with the most flags, or else the most documents.
        judged = counts[counts["adult"] != UNKNOWN].sort_values(["adult", "documents", "language"])
        accuracy = _accuracy()
        facts = {
            "documents": documents,
            **{f"flagged_{name}": number for name, number in flagged.items()},
            **{f"unjudged_{name}": number for name, number in unjudged.items()},
            "accuracy": engine.records(accuracy, language=NAMES[judged["language"].iloc[-1]])[0],
            "field": subject.corpus.name_for_ours("adult"),
            "min_different": adult.MIN_DIFFERENT,
            "min_different_with_topic": adult.MIN_DIFFERENT_WITH_TOPIC,
            "min_per_thousand_words": adult.MIN_PER_THOUSAND_WORDS,
            "mentions_per_sober_word": adult.MENTIONS_PER_SOBER_WORD,
        }
        return engine.Findings({"adult": table.reset_index(), "adult_accuracy": accuracy}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        documents, flagged = Population(facts["documents"]), facts["flagged_documents"]
        judged = Population(documents.size - facts["unjudged_documents"])
        numbers = picked(facts, "flagged_documents", "flagged_share", "flagged_share_of_bytes")
        numbers |= picked(facts, "unjudged_share", "accuracy")
        if flagged:
            size = max(facts["flagged_share"], facts["flagged_share_of_bytes"])
            # A few huge pages of spam can be most of the text.
            weight = Weight("adult", size, documents=flagged if size < CONCERNS["adult"].severe else None)
            yield Finding("flagged", weight, documents, numbers, Search.of(where=f"{facts['field']} = yes"))
        elif judged.size < MIN_FOR_A_SHARE:
            yield Finding("too_few", NOTE, judged._replace(unit="judged document"))
        else:
            yield Finding("none_flagged", NOT_FOUND, judged, numbers)

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        table, field = results.tables["adult"], results.facts["adult"]["field"]
        return {"adult": table.assign(where=f"{field} = " + table["adult"]).replace({"adult": _VALUES})}

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        return {"documents": Search.of(where=row["where"])} if "where" in row else {}


def _accuracy() -> pd.DataFrame:
    rows = [
        {"language": NAMES[code], **counts}
        | columns("precision", share_drawn_singly(counts["correct"], counts["flags_read"]), "")
        | columns("recall", share_drawn_singly(counts["pages_found"], counts["pages_sought"]))
        for code, counts in CHECKED.items()
    ]
    return pd.DataFrame(rows).assign(labels="model-labelled")
