"""Draws the look-up's seeded sample, in one pass over the corpus."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
from upath import UPath

from ccaudit_audit import engine
from ccaudit_audit.engine.run import audit
from ccaudit_audit.lookup.population import PagePool, count_population, has_host
from ccaudit_audit.lookup.store import Drawn
from ccaudit_core.errors import InputError
from ccaudit_core.runtime.progress import log

# Drawing this many at least lets a larger sample follow a smaller without a second pass.
MIN_DRAWN = 10_000
MAX_SAMPLE = 1_000_000
"""The paper's sample, which takes 29 days."""
_CREDENTIALS = re.compile(r"^((?:[A-Za-z][A-Za-z0-9+.-]*:)?//)?[^/?#]*@")


def url_to_send(url: str) -> str:
    """Without credentials or fragment. The query string stays, since it often names the page."""
    return _CREDENTIALS.sub(r"\1", url.strip()).partition("#")[0]


@dataclass(frozen=True)
class SampleDraw(engine.Measure):
    """Shares the pass of an audit, but is no section of the datasheet."""

    name, view = "lookup", "metadata"
    count: int
    seed: int

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not 1 <= subject.settings.sample <= MAX_SAMPLE:
            raise InputError(f"--sample is {subject.settings.sample}. Give 1 to {MAX_SAMPLE}.")
        return cls(max(subject.settings.sample, MIN_DRAWN), subject.settings.seed)

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        return {"population": engine.Sum(), "drawn": engine.Lowest(self.count)}

    def observe(self, batch: engine.Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        drawn = {
            "rank": documents.ranks(self.seed),
            "url": pa.array([url_to_send(url or "") for url in documents.url], pa.string()),
            "host": pa.array(documents.sites, pa.string()),
            "site_group": documents.site_groups,
            "captured": pa.array(documents.captured, pa.string()),
            "published": pa.array(documents.published, pa.string()),
            "address": pa.array(documents.address, pa.string()),
        }
        askable = np.fromiter(map(has_host, documents.sites), np.bool_, len(documents))
        return {"population": count_population(batch), "drawn": pa.table(drawn).filter(askable)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rows = merged.connection.execute(
            "SELECT url, host, site_group, captured, published, address FROM drawn ORDER BY rank, 4, 5, 6"
        ).fetchall()
        drawn = [Drawn(*row) for row in rows]
        return engine.Findings(facts={"population": PagePool.of(merged), "drawn": drawn})


def draw_sample(subject: engine.Subject, work: UPath | None) -> tuple[PagePool, list[Drawn]]:
    # Under another name than the partial results of datasheets, so that neither waits for the other.
    apart = replace(subject, corpus=replace(subject.corpus, location=f"look-up of {subject.corpus.location}"))
    results = audit(apart, work, [SampleDraw])
    for what, count in results.run["irregular_records"].items():
        log.warning("%s: %d", what, count)
    found = results.facts[SampleDraw.name]
    if not found["drawn"]:
        raise InputError(f"{subject.corpus.name}: no document has a URL. Name its field with --url-field.")
    return found["population"], found["drawn"][: subject.settings.sample]
