"""The filters that have not run yet, as `--remove-if` and `--filter` name them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine.batch import RankSample
from ccaudit_audit.engine.forecast import text_bytes
from ccaudit_audit.engine.run import measure_once
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_core.errors import InputError
from ccaudit_core.filters.c4.as_filter import C4
from ccaudit_core.filters.c4.rules import BLOCKLIST
from ccaudit_core.filters.filter import Filter, require_distinct
from ccaudit_core.filters.on_field import RemoveIf, condition_filter
from ccaudit_core.filters.own_code import code_filter
from ccaudit_core.filters.quality.as_filter import QUALITY_FILTERS, quality_filter
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.readers.conditions import parse_conditions
from ccaudit_core.readers.shards import ReadLog
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.user_code import UserCode

DOCUMENTS_MEASURED = 200


def asks_for_c4(settings: AuditSettings) -> bool:
    return any(isinstance(given, str) and given.strip().lower() == C4 for given in settings.filters)


def with_what_ifs(subject: engine.Subject) -> engine.Subject:
    """Adds the filters that the settings name, apart from C4's. Each judges the whole corpus by itself."""
    settings = subject.settings
    if subject.manifest and asks_for_c4(settings):
        raise InputError(
            f"{subject.corpus.name} already holds the verdicts of C4's rules. Leave out --filter c4."
        )
    parsed = (parse_conditions(typed, "--remove-if") for typed in settings.remove_if)
    conditions = [RemoveIf(tuple(each.on(subject.corpus, "--remove-if") for each in own)) for own in parsed]
    slow: list[Filter] = []
    for given in settings.filters:
        name = given.strip().lower() if isinstance(given, str) else None
        if name not in (C4, *QUALITY_FILTERS):
            taken = {rule.code for each in (*subject.filters, *slow) for rule in each.rules()}
            slow.append(_own_code(given, {ANY, C4, BLOCKLIST, *QUALITY_FILTERS, *taken}))
        elif name != C4 and all(each.name != name for each in slow):
            slow.append(quality_filter(name))
    if not conditions and not slow:
        return subject
    on_fields = map(condition_filter, dict.fromkeys(conditions))
    filters = (*subject.filters, *on_fields, *(_on_a_sample(slow, subject) if slow else ()))
    require_distinct(filters)
    sources: Sequence[Any] = subject.sources
    return replace(subject, filters=filters, sources=[replace(source, filters=filters) for source in sources])


def _own_code(given: Any, taken: set[str]) -> Filter:
    if isinstance(given, str):
        path, _, name = given.rpartition(":")
        if not (path and name.isidentifier()):
            raise InputError(
                f"--filter {given}: give {', '.join((C4, *QUALITY_FILTERS))}, or a Python file with the "
                "name of a function in it, as my.py:keep."
            )
        given = UserCode.read(path)
    else:
        name = getattr(given, "func", given)  # What a `functools.partial` wraps.
        name = getattr(name, "__name__", type(name).__name__).strip("<>")
    labels = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return code_filter(given, name, next(label for label in labels if label not in taken))


def _on_a_sample(slow: Sequence[Filter], subject: engine.Subject) -> Sequence[Filter]:
    """Of a larger corpus, a filter that runs Python on each text judges only about `--sample` documents.

    Every such filter counts as slow: timing it would make the results depend on the machine.
    """
    choose = _by_forecast if subject.corpus.is_remote and not subject.settings.reading.where else _by_counting
    if not (chosen := choose(subject)):
        return slow
    (words, sample), seed = chosen, subject.settings.seed
    log.info("%s: judging %s. --sample sets its size.", ", ".join(each.name for each in slow), words)
    return tuple(
        replace(
            each,
            title=f"{each.title} (tried on a sample)",
            population=sample,
            method=f"{each.method} It judged {words} (seed {seed}), and its counts are of that sample.",
        )
        for each in slow
    )


def _by_counting(subject: engine.Subject) -> tuple[str, RankSample] | None:
    """The sample, in words too. It takes a pass over the corpus."""
    size, seed = subject.settings.sample, subject.settings.seed
    found = measure_once(_SampleLimit(size, seed), subject).facts
    words = f"a random sample of {size:,} of the {found['documents']:,} documents"
    return (words, RankSample(seed, found["highest_rank"])) if found["documents"] > size else None


def _by_forecast(subject: engine.Subject) -> tuple[str, RankSample] | None:
    """Counting would fetch a remote corpus twice, so its opening shows about how many documents it has."""
    batches = (batch for source in subject.sources for batch in source.batches(ReadLog()))
    sizes = next((batch.pages.sizes[:DOCUMENTS_MEASURED] for batch in batches if batch.pages), np.ones(1))
    documents = text_bytes(subject) / max(1.0, float(sizes.mean()))
    one_in = math.ceil(documents / subject.settings.sample)
    words = f"a random sample of one document in {one_in:,}"
    return (words, RankSample.one_in(one_in, subject.settings.seed)) if one_in > 1 else None


@dataclass(frozen=True)
class _SampleLimit(engine.Measure):
    name = "sample_limit"
    size: int
    seed: int

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        return {"lowest": engine.Lowest(self.size), "corpus": engine.Sum()}

    def observe(self, batch: engine.Batch) -> Mapping[str, pa.Table]:
        ranks = batch.included.ranks(self.seed)
        return {"lowest": pa.table({"rank": ranks}), "corpus": pa.table({"documents": [len(ranks)]})}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        documents = int(merged.frame("corpus")["documents"].sum())
        highest = int(max(merged.frame("lowest")["rank"], default=0))
        return engine.Findings(facts={"documents": documents, "highest_rank": highest})
