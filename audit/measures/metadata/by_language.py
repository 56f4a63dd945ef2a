"""A multilingual corpus, language by language: its size, removals, copies, personal data and adult pages."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, CONTEXT, NOTE, Finding, Population, Search, records
from ccaudit_audit.engine.batch import holds_any
from ccaudit_audit.fields.adult import Adult
from ccaudit_audit.fields.personal import Personal
from ccaudit_audit.measures.included.duplicates import EXTRA_COPIES, text_keys
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_audit.stats.scaling import Scaling, unit_field
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.fields import OURS, UNKNOWN, Field
from ccaudit_core.readers.fields import paths_named
from ccaudit_core.readers.shards import Corpus
from ccaudit_core.readers.stated_language import LANGUAGE
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.language_codes import NAMES, may_be_language, our_code

EXHIBITED_ROWS, EXHIBITED_STAGES = 10, 3
NOT_JUDGED = "not judged"
MIN_DOCUMENTS = 5
# The share that the other languages must hold. Our detector finds some in any corpus from the web.
MIN_STATED_SHARE, MIN_DETECTED_SHARE = 0.01, 0.15


def languages_in(field: Field, documents: Documents) -> list[str]:
    """Only a language's code or name is let through, so every value may be published."""
    return [value if may_be_language(value) else UNKNOWN for value in field(documents)]


def is_multilingual(documents: pd.Series, corpus: Corpus) -> bool:
    """From the number of documents in each language."""
    others = documents.drop(UNKNOWN, errors="ignore").sort_values().iloc[:-1]
    if corpus.stated_language:
        return bool(others.sum() >= max(1, MIN_STATED_SHARE * documents.sum()))
    return bool(others[others >= MIN_DOCUMENTS].sum() >= max(1, MIN_DETECTED_SHARE * documents.sum()))


def typed_name(corpus: Corpus) -> str:
    """What a condition calls it. The corpus's own field `language` may hold something else, as “Python”."""
    own = paths_named(LANGUAGE, corpus.fields)
    return LANGUAGE if own in ([], [corpus.language.name]) else OURS + LANGUAGE


@engine.register("by_language", view="metadata", place=3)
class ByLanguage(engine.Measure):
    """Only the pass shows whether a corpus is multilingual, so this reads what others derive anyway."""

    language: Field
    stages: tuple[str, ...]
    """Of the corpus's own filtering."""
    sizes: Sizes
    unit: Field | None

    partials = {
        "kept": engine.Sum("language", "unit"),
        "verdicts": engine.Sum("language", "stage"),
        "texts": engine.Rows(),
    }

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if subject.manifest:  # We build and collect in one language.
            raise engine.NotApplicable
        stages = (stage.name for each in subject.filters if not each.hypothetical for stage in each.stages)
        return cls(subject.corpus.language, tuple(stages), Sizes.of(subject), unit_field(subject.corpus))

    @property
    def reads_verdicts(self) -> bool:  # type: ignore[override]
        return bool(self.stages)

    def observe(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included
        languages, adult = languages_in(self.language, documents), np.array(Adult()(documents), str)
        kept = engine.table_of(
            language=languages,
            unit=self.unit(documents) if self.unit else "",
            **self.sizes.columns(documents),
            personal_data=holds_any(Personal()(documents)),
            adult=adult == "yes",
            adult_judged=adult != UNKNOWN,
        )
        verdicts = [batch.verdicts[stage] for stage in self.stages]
        pages = batch.pages if verdicts else Documents.of([])
        by_stage = engine.table_of(
            language=languages_in(self.language, pages) * len(verdicts),
            stage=np.arange(len(verdicts)).repeat(len(pages)),
            judged=np.array([each.judged for each in verdicts], np.bool_).ravel(),
            removed=np.array([each.removed for each in verdicts], np.bool_).ravel(),
        )
        texts = engine.table_of(language=languages, text=text_keys(documents))
        return {"kept": kept, "verdicts": by_stage, "texts": texts}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        by_unit, corpus = merged.frame("kept"), subject.corpus
        table = by_unit.drop(columns="unit").groupby("language").sum()
        if not is_multilingual(table["documents"], corpus):
            raise engine.NotApplicable
        copies = merged.query(f"SELECT language, {EXTRA_COPIES} AS copies FROM texts GROUP BY ALL")
        table["duplicates"] = copies.set_index("language")["copies"]
        stages = merged.frame("verdicts")
        if self.stages:
            removals = stages.groupby("language").agg({"judged": "max", "removed": "sum"})
            table = table.join(removals, how="outer").fillna(0).astype("int64")
        table, size = _with_shares(table), "model_tokens" if self.sizes.tokenizer else "bytes"
        if corpus.drawn:
            sizes = self.sizes.names("documents", "tokens", "bytes")
            table = Scaling(corpus.drawn).scaled(table, by_unit, sizes)
        table = table.assign(
            share=table["documents"] / table["documents"].sum(),
            share_of_size=table[size] / table[size].sum(),
            name=_names(table.index.tolist()),
            field=typed_name(corpus),
        )
        order = [size, "judged"] if self.stages else [size]
        table = table.sort_values(order, ascending=False, kind="stable").reset_index(names="language")
        tables = {"by_language": engine.led_by(table, "language", "name", "documents", "bytes", "tokens")}
        if self.stages:
            stages = table[["language", "name", "field"]].merge(stages, on="language")
            stages["stage"] = [self.stages[number] for number in stages["stage"]]
            tables["by_language_stages"] = engine.led_by(_with_shares(stages), "language", "stage")
        removed = stages.groupby("stage", sort=False)["removed"].sum()
        facts = {
            "languages": int(((table["documents"] > 0) & (table["language"] != UNKNOWN)).sum()),
            "origin": corpus.language_origin,
            "size": size,
            "stages": list(self.stages),
            "largest_stages": [each for each in self.stages if each in removed.nlargest(EXHIBITED_STAGES)],
            "min_documents": MIN_FOR_A_SHARE,
        }
        return engine.Findings(tables, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        rows = [row for row in records(results.tables["by_language"]) if row["language"] != UNKNOWN]
        kept, lost = ([row for row in rows if bool(row["documents"]) == is_kept] for is_kept in (True, False))
        corpus = Population(results.facts["overview"]["documents"])
        rated = [row for row in kept if row.get("judged", 0) >= MIN_FOR_A_SHARE]
        rated.sort(key=lambda row: row["removal_rate"])
        ends = [rated[0], rated[-1]] if len({row["removal_rate"] for row in rated}) > 1 else None
        yield Finding("multilingual", ANSWER, corpus, {"largest": kept[0], "ends": ends}, _search(kept[:1]))
        if lost:
            removed = Population(sum(row["removed"] for row in lost))
            yield Finding(
                "lost", CONTEXT, removed, {"languages": len(lost)}, _search(lost, reason="pipeline")
            )
        if unjudged := [row for row in kept if row["adult_share"] is None]:
            yield Finding("adult_not_judged", NOTE, corpus, {"names": [row["name"] for row in unjudged]})

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        if table == "by_language":
            return {"documents": search} if (search := _search([row])) else {}
        return {"removed": search} if (search := _search([row], stage=row["stage"])) else {}

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        """With a column for each stage. In the short table, the smaller languages share a row."""
        table, facts = results.tables["by_language"].set_index("language"), results.facts["by_language"]
        for number, name in enumerate(facts["stages"]):
            own = results.tables["by_language_stages"].set_index("language")
            table = table.join(own.loc[own["stage"] == name, ["judged", "removed"]].add_suffix(f"_{number}"))
        largest = table[table["documents"] > 0].head(EXHIBITED_ROWS - (len(table) > EXHIBITED_ROWS))
        if len(rest := table.drop(largest.index)):
            sums = rest.select_dtypes("number").sum().to_frame().T
            largest = pd.concat([largest, sums.assign(name=f"{len(rest)} other{'s' * (len(rest) > 1)}")])
        return {
            "by_language": _worded(table.reset_index(), facts),
            "largest_languages": _worded(largest, facts),
        }


def _with_shares(table: pd.DataFrame) -> pd.DataFrame:
    """A share of no documents is missing, and so is one of adult pages where most were not judged."""
    table = table.copy()
    if "removed" in table:
        table["removal_rate"] = table["removed"] / table["judged"].where(table["judged"] > 0)
    if "documents" in table:
        read = table.get("documents_read", table["documents"]).astype(float)
        table["duplicate_share"] = table["duplicates"] / read.where(read > 0)
        table["personal_data_share"] = table["personal_data"] / read.where(read > 0)
        is_judged = 2 * table["adult_judged"] > read
        table["adult"] = table["adult"].astype("Int64").where(is_judged | (table["adult"] > 0))
        table["adult_share"] = (table["adult"] / table["adult_judged"]).astype(float).where(is_judged)
    return table


def _worded(table: pd.DataFrame, facts: engine.Facts) -> pd.DataFrame:
    table = _with_shares(table.reset_index(drop=True).fillna({"adult": 0}))
    for number in range(len(facts["stages"])):
        judged = table[f"judged_{number}"]
        table[f"rate_{number}"] = table[f"removed_{number}"] / judged.where(judged > 0)
    is_unjudged = table["adult_share"].isna() & (table["documents"] > 0)
    return table.assign(adult_share=table["adult_share"].astype(object).mask(is_unjudged, NOT_JUDGED))


def _names(languages: Sequence[str]) -> list[str]:
    """In English. The corpus's code stands in for a name that we lack, and tells two of one name apart."""
    names = [NAMES.get(our_code(each) or "", each) for each in languages]
    pairs = zip(names, languages, strict=True)
    return [name if names.count(name) == 1 else f"{name} ({code})" for name, code in pairs]


def _search(rows: Sequence[engine.Row], **options: Any) -> Search | None:
    languages = [row["language"] for row in rows]
    condition = f"{rows[0]['field']} = {','.join(languages)}"
    return None if UNKNOWN in languages else Search.of(where=condition, **options)
