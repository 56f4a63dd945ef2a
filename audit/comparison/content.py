"""Topics, identity mentions, sentiment, dialect and distinctive words, side by side."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.comparison import sided
from ccaudit_audit.comparison.pair import SIDES, Pair
from ccaudit_audit.comparison.sided import Sided
from ccaudit_audit.engine.disclosure import MIN_SOURCES, holder_bits
from ccaudit_audit.fields.dialect import DialectModel
from ccaudit_audit.fields.identity import IDENTITIES, Identities
from ccaudit_audit.fields.topic import Topic
from ccaudit_audit.measures.included.sentiment.measure import Sentiment
from ccaudit_audit.measures.metadata.slices import groups_of
from ccaudit_audit.stats.bags import Bags, WordTotals
from ccaudit_audit.stats.english import count_english
from ccaudit_audit.stats.independence import stands_alone, with_pool
from ccaudit_audit.stats.log_odds import distinctive_words
from ccaudit_audit.stats.too_little import MIN_TO_RANK
from ccaudit_core.fields import UNKNOWN, Field
from ccaudit_core.text.english import is_english

WORDS_SHOWN = 10


@dataclass(frozen=True)
class _ComparedValues(Sided):
    """The share of each value of a field that is made for English."""

    field_type: ClassVar[type[Field]]
    field: Field
    partials = {"members": sided.MEMBERS, "english": sided.ENGLISH}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(subject.corpus.derived.prepare(cls.field_type))

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        values = self.field(batch.included)
        # Otherwise the side with more short documents, which get no label, would have less of every dialect.
        known = np.array([each not in (None, UNKNOWN) for each in values], np.bool_)
        groups = groups_of(self.field, list(compress(values, known)))
        return {
            "members": sided.members(batch.included.where(known), groups),
            "english": count_english(batch),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english, field = sided.english_by_side(merged), self.field
        values = {each: each for each in field.labels if each != UNKNOWN}
        untested = (*field.unclear, field.reference)  # The reference is only what the others leave.
        table = self.arranged(sided.document_shares(merged.frame("members"), field.name, values, untested))
        return engine.Findings({self.name: table}, sided.summary(table) | {"english": english})

    def arranged(self, table: pd.DataFrame) -> pd.DataFrame:
        return table


class ComparedTopics(_ComparedValues):
    name, field_type = "compared_topics", Topic

    def arranged(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.sort_values("difference", key=abs, ascending=False, kind="stable", ignore_index=True)


class ComparedIdentities(_ComparedValues):
    name, field_type = "compared_identities", Identities

    def arranged(self, table: pd.DataFrame) -> pd.DataFrame:
        table["label"] = [each.label for each in IDENTITIES]
        return table.assign(clear=[each.is_clear for each in IDENTITIES])


class ComparedDialects(_ComparedValues):
    name, field_type = "compared_dialects", DialectModel


@dataclass(frozen=True)
class ComparedSentiment(Sided):
    name = "compared_sentiment"
    sentiment: Sentiment

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        assert isinstance(subject, Pair)
        # A collected corpus brings its study's terms.
        studies = (side.manifest for side in subject.sides.values() if "collection" in (side.manifest or {}))
        return cls(Sentiment.prepare(replace(subject, manifest=next(studies, None))))

    partials = {
        "by_group": engine.Sum("side", "lexicon", "term", "site_group", "alone"),
        "english": sided.ENGLISH,
        "sources": engine.Sum("side", "alone"),
    }

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        sources = engine.table_of(alone=stands_alone(batch.included), documents=1)
        by_group = self.sentiment.observe(batch)["by_group"]
        return {"by_group": by_group, "english": count_english(batch), "sources": sources}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english, terms = sided.english_by_side(merged), {each.name: each for each in self.sentiment.terms}
        assumed = sided.independence_is_assumed(merged.frame("sources"))
        counted, rows = with_pool(merged.frame("by_group"), assumed), []
        for (lexicon, term), part in counted.groupby(["lexicon", "term"]):
            positive, negative = sided.by_site_group(part, "positive"), sided.by_site_group(part, "negative")
            sizes = sided.by_side("documents", sided.by_site_group(part, "documents").sum(axis=1).tolist())
            enough, is_tested = min(sizes.values()) >= MIN_TO_RANK, terms[term].is_clear and not assumed
            shares = sided.difference(positive, positive + negative, "positive", enough, is_tested)
            rows.append({"lexicon": lexicon, "term": term, **sizes, **shares, "label": terms[term].label})
        if not rows:
            raise engine.NotMeasured(
                "Neither side holds any of the terms.", "ccaudit compare A B --term WORD"
            )
        rows.sort(key=lambda row: -row["documents_a"] - row["documents_b"])
        table = sided.corrected(rows).assign(independence_assumed=assumed)
        return engine.Findings({"compared_sentiment": table}, sided.summary(table) | {"english": english})


@dataclass(frozen=True)
class ComparedWords(Sided):
    name = "compared_words"

    partials = {"totals": WordTotals(), "english": sided.ENGLISH}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        documents = batch.included.where(is_english(batch.included))
        in_a = np.full(len(documents), sided.side_of(batch) == SIDES[0])
        totals = Bags.of(documents.words).totals(holder_bits(documents), in_a, ~in_a)
        return {"totals": totals, "english": count_english(batch)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = sided.english_by_side(merged)
        smaller = min(counts["english"] for counts in english.values())
        merged.keep("totals")
        words, too_few = distinctive_words(merged, "totals", *SIDES), smaller < MIN_TO_RANK
        words = words.head(0) if too_few else words
        shown = words.groupby("side").head(WORDS_SHOWN).assign(side=lambda rows: rows["side"].str.upper())
        facts = {"smaller_side": smaller, "too_few": too_few, "min_sites": MIN_SOURCES, "english": english}
        return engine.Findings({"compared_words": words}, facts | {"shown": shown.to_dict("records")})
