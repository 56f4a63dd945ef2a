"""Topics, identity mentions, sentiment, dialect and distinctive words, side by side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.comparison import sided
from ccaudit_audit.comparison.pair import SIDES, Pair
from ccaudit_audit.comparison.sided import Sided
from ccaudit_audit.engine.disclosure import MIN_SOURCES, holder_bits
from ccaudit_audit.fields.dialect import DIALECTS, UNKNOWN, DialectModel, dialect_labels
from ccaudit_audit.fields.identity import IDENTITIES, IDENTITY_NAMES, Identities
from ccaudit_audit.fields.topic import Topic
from ccaudit_audit.measures.included.sentiment.measure import Sentiment
from ccaudit_audit.stats.bags import Bags, WordTotals
from ccaudit_audit.stats.english import count_english
from ccaudit_audit.stats.independence import count_alone
from ccaudit_audit.stats.log_odds import distinctive_words
from ccaudit_audit.stats.too_little import MIN_TO_RANK

WORDS_SHOWN = 10
# The label "other" mostly marks lists and menus, and "white" is all that is left.
TESTED_DIALECTS = ("aae", "hispanic")


@dataclass(frozen=True)
class ComparedTopics(Sided):
    name = "compared_topics"
    partials = {"topics": sided.MEMBERS, "english": sided.ENGLISH}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        topics = pa.array(Topic()(batch.included), pa.string()).drop_null()
        return {"topics": sided.members(sided.english_of(batch), topics), "english": count_english(batch)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = sided.english_by_side(merged)
        table = sided.document_shares(merged.frame("topics"), "topic", Topic.labels, Topic.unclear)
        table = table.sort_values("difference", key=abs, ascending=False, kind="stable", ignore_index=True)
        return engine.Findings({"compared_topics": table}, sided.summary(table) | {"english": english})


@dataclass(frozen=True)
class ComparedIdentities(Sided):
    name = "compared_identities"
    partials = {"mentions": sided.MEMBERS, "english": sided.ENGLISH}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        documents = sided.english_of(batch)
        named = engine.Groups.of(pa.array(Identities()(documents), pa.list_(pa.string())))
        return {
            "mentions": sided.members(documents, named.names, named.rows),
            "english": count_english(batch),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = sided.english_by_side(merged)
        names = {each: each for each in IDENTITY_NAMES}
        table = sided.document_shares(merged.frame("mentions"), "identity", names, Identities.unclear)
        table["label"] = [each.label for each in IDENTITIES]
        table["clear"] = [each.is_clear for each in IDENTITIES]
        return engine.Findings({"compared_identities": table}, sided.summary(table) | {"english": english})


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
        "by_group": engine.Sum("side", "lexicon", "term", "site_group"),
        "english": sided.ENGLISH,
        "sources": engine.Sum("side"),
    }

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        sources = count_alone(batch.included, np.arange(len(batch.included)))
        by_group = self.sentiment.observe(batch)["by_group"]
        return {"by_group": by_group, "english": count_english(batch), "sources": sources}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english, terms = sided.english_by_side(merged), {each.name: each for each in self.sentiment.terms}
        assumed = sided.independence_is_assumed(merged.frame("sources"))
        counted, rows = merged.frame("by_group"), []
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
class ComparedDialects(Sided):
    name = "compared_dialects"
    model: DialectModel

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(subject.corpus.derived.prepare(DialectModel))

    partials = {"labels": sided.MEMBERS, "english": sided.ENGLISH}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        labels = dialect_labels(documents := sided.english_of(batch), self.model)
        # Otherwise the side with more short documents, which get no label, would have less of every dialect.
        known = labels != UNKNOWN
        labelled = sided.members(documents.where(known), pa.array(labels[known]))
        return {"labels": labelled, "english": count_english(batch)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        english = sided.english_by_side(merged)
        labels = {number: name for number, name in enumerate(DIALECTS) if number != UNKNOWN}
        untested = [number for number, name in labels.items() if name not in TESTED_DIALECTS]
        table = sided.document_shares(merged.frame("labels"), "dialect", labels, untested)
        return engine.Findings({"compared_dialects": table}, sided.summary(table) | {"english": english})


@dataclass(frozen=True)
class ComparedWords(Sided):
    name = "compared_words"

    partials = {"totals": WordTotals(), "english": sided.ENGLISH}

    def observe_documents(self, batch: engine.Batch) -> engine.Tables:
        documents = sided.english_of(batch)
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
