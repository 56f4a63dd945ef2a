"""Identity mentions, sentiment, dialect and distinctive words, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from ccaudit_audit.comparison.pair import SIDES, Pair
from ccaudit_audit.comparison.sided import (
    MEMBERS,
    Sided,
    by_site_group,
    corrected,
    difference,
    document_shares,
    members,
    summary,
)
from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings, NotMeasured
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.twitter_aae import DIALECTS, DialectModel, largest
from ccaudit_audit.measures.identities import IDENTITY_NAMES, identity_mentions
from ccaudit_audit.measures.included.sentiment.measure import Sentiment
from ccaudit_audit.stats.bags import MIN_SITES, Bags, WordTotals
from ccaudit_audit.stats.log_odds import distinctive_words
from ccaudit_audit.stats.too_little import MIN_TO_RANK

WORDS_SHOWN = 10


@dataclass(frozen=True)
class ComparedIdentities(Sided):
    name = "compared_identities"

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"mentions": MEMBERS}

    def observe_documents(self, batch: Batch) -> Mapping[str, pa.Table]:
        rows, identities = identity_mentions(batch.included)
        return {"mentions": members(batch.included, pa.array(identities), rows)}

    def compare(self, merged: Merged, pair: Pair) -> Findings:
        table = document_shares(merged.frame("mentions"), "identity", dict(enumerate(IDENTITY_NAMES)))
        return Findings({"compared_identities": table}, summary(table))


@dataclass(frozen=True)
class ComparedSentiment(Sided):
    name = "compared_sentiment"
    sentiment: Sentiment

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        assert isinstance(subject, Pair)
        # A collected corpus brings its study's terms.
        studies = (side.manifest for side in subject.sides.values() if "collection" in (side.manifest or {}))
        return cls(Sentiment.prepare(replace(subject, manifest=next(studies, None))))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"by_group": Sum("side", "lexicon", "term", "site_group")}

    def observe_documents(self, batch: Batch) -> Mapping[str, pa.Table]:
        return {"by_group": self.sentiment.observe(batch)["by_group"]}

    def compare(self, merged: Merged, pair: Pair) -> Findings:
        counted, rows = merged.frame("by_group"), []
        ambiguous = {term.name for term in self.sentiment.terms if not term.is_clear}
        for (lexicon, term), part in counted.groupby(["lexicon", "term"]):
            positive, negative, documents = (
                by_site_group(part, column) for column in ("positive", "negative", "documents")
            )
            sizes = dict(
                zip((f"documents_{side}" for side in SIDES), documents.sum(axis=1).tolist(), strict=True)
            )
            enough = min(sizes.values()) >= MIN_TO_RANK
            shares = difference(positive, positive + negative, "positive", enough)
            if term in ambiguous:
                shares["p_value"] = None
            rows.append({"lexicon": lexicon, "term": term, **sizes, **shares})
        if not rows:
            raise NotMeasured("Neither side holds any of the terms.", "ccaudit compare A B --term WORD")
        rows.sort(key=lambda row: -row["documents_a"] - row["documents_b"])
        table = corrected(rows)
        return Findings({"compared_sentiment": table}, summary(table))


@dataclass(frozen=True)
class ComparedDialects(Sided):
    name = "compared_dialects"
    model: DialectModel

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(DialectModel.obtain(subject))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"labels": MEMBERS}

    def observe_documents(self, batch: Batch) -> Mapping[str, pa.Table]:
        labels = largest(self.model.shares(batch.included.words))
        return {"labels": members(batch.included, pa.array(labels))}

    def compare(self, merged: Merged, pair: Pair) -> Findings:
        table = document_shares(merged.frame("labels"), "dialect", dict(enumerate(DIALECTS)))
        return Findings({"compared_dialects": table}, summary(table))


@dataclass(frozen=True)
class ComparedWords(Sided):
    name = "compared_words"

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"totals": WordTotals(), "sizes": Sum("side")}

    def observe_documents(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        in_a = np.full(len(documents), self.groups(batch) == SIDES[0])
        return {
            "totals": Bags.of(documents.words).totals(documents.site_groups, in_a, ~in_a),
            "sizes": pa.table({"documents": [len(documents)]}),
        }

    def compare(self, merged: Merged, pair: Pair) -> Findings:
        smaller = int(merged.frame("sizes")["documents"].min())
        words, too_few = distinctive_words(merged, "totals", *SIDES), smaller < MIN_TO_RANK
        words = words.head(0) if too_few else words
        shown = words.groupby("side").head(WORDS_SHOWN).assign(side=lambda rows: rows["side"].str.upper())
        facts = {"smaller_side": smaller, "too_few": too_few, "min_sites": MIN_SITES}
        return Findings({"compared_words": words}, facts | {"shown": shown.to_dict("records")})
