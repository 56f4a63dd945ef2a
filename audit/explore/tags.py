"""What the index records of each page and each text, so that a query needs to read neither."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.ids import id_forms
from ccaudit_audit.engine.results import NotMeasured, Results
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.excluded.twitter_aae import DIALECTS, DialectModel, dialect_labels
from ccaudit_audit.measures.identities import IDENTITIES, identity_mentions
from ccaudit_audit.measures.included.contamination.measure import Contamination
from ccaudit_audit.measures.included.languages import UNKNOWN
from ccaudit_audit.measures.included.personal_values import personal_values
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_english, languages_of
from ccaudit_core.text.urls import suffix_of

PAGE_TAGS = ("site", "domain", "suffix", "year", "stage", "reason", "judged_by", "entry", "cluster")
TEXT_TAGS = ("language", "dialect", "identity", "personal", "benchmark")
Tags = dict[str, list[list[str]]]
"""By kind, the values of each row."""


@dataclass(frozen=True)
class Instruments:
    """Those of the datasheet's that could be had."""

    dialects: DialectModel | None
    contamination: Contamination | None
    clusters: Mapping[int, str]
    """By a page's id."""

    @classmethod
    def of(cls, subject: Subject, results: Results) -> Self:
        dialects, contamination, clusters = None, None, {}
        with suppress(NotMeasured):
            dialects = DialectModel.obtain(subject) if "dialect" in results.facts else None
        if "contamination" in results.facts:
            contamination = Contamination.prepare(subject)
        if (members := results.tables.get("cluster_documents")) is not None:
            clusters = {int(each.id, 16): str(each.cluster) for each in members.itertuples()}
        return cls(dialects, contamination, clusters)


def page_tags(batch: Batch, instruments: Instruments) -> Tags:
    pages = batch.pages
    tags: Tags = {name: [[] for _ in pages.text] for name in PAGE_TAGS}
    tags |= {name: _alone(pages.field(name)) for name in ("site", "domain", "year")}
    tags["suffix"] = _alone([site and suffix_of(site) for site in pages.sites])
    for name, stage in batch.verdicts.items():
        marks = [("judged_by", name, stage.judged), ("stage", name, stage.removed)]
        marks += [("reason", f"{name}/{reason}", failed) for reason, failed in stage.reasons.items()]
        for kind, value, mask in marks:
            for row in np.flatnonzero(mask).tolist():
                tags[kind][row].append(value)
    if batch.blocklist_entries:
        tags["entry"] = list(map(list, batch.blocklist_entries))
    for ids in id_forms(batch) if instruments.clusters else ():
        for row, own in enumerate(ids.tolist()):
            if own in instruments.clusters:
                tags["cluster"][row] = [instruments.clusters[own]]
    return tags


def text_tags(documents: Documents, instruments: Instruments) -> Tags:
    english = is_english(documents)
    tags: Tags = {name: [[] for _ in documents.text] for name in TEXT_TAGS}
    tags["language"] = [[code or UNKNOWN] for code in languages_of(documents)]
    for row, identity in zip(*(each.tolist() for each in identity_mentions(documents)), strict=True):
        if english[row]:
            tags["identity"][row].append(IDENTITIES[identity].name)
    for row, kind in sorted({(row, kind) for row, kind, _, _ in personal_values(documents)}):
        tags["personal"][row].append(kind)
    if instruments.dialects:
        labels = zip(dialect_labels(documents, instruments.dialects).tolist(), english, strict=True)
        tags["dialect"] = _alone([DIALECTS[label] if applies else None for label, applies in labels])
    if instruments.contamination:
        leaks = instruments.contamination.leaks(documents)
        tags["benchmark"] = [sorted({leak.benchmark for leak in own}) for own in leaks]
    return tags


def _alone(values: Sequence[object]) -> list[list[str]]:
    return [[] if value is None else [str(value)] for value in values]
