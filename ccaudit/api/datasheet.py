"""The main job."""

from collections.abc import Sequence
from typing import Any

from ccaudit.arguments import listed, text_of
from ccaudit_audit.engine.results import Results
from ccaudit_audit.engine.run import audit
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.runtime.workers import Execution


def datasheet(
    corpus: Any,
    out: PathLike | None = "datasheet",
    *,
    variant: str | None = None,
    group: str | None = None,
    excluded: PathLike | None = None,
    blocklist: PathLike | None = None,
    rules: str = "paper",
    benchmarks: Sequence[str] = (),
    lexicons: Sequence[PathLike] = (),
    terms: Sequence[str] = (),
    geoip: PathLike | None = None,
    labels: Sequence[PathLike] = (),
    probe: PathLike | None = None,
    answers: PathLike | None = None,
    templates: PathLike | None = None,
    sections: Sequence[str] = (),
    sample: int = AuditSettings.sample,
    seed: int = AuditSettings.seed,
    text_field: str | None = None,
    url_field: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    workers: int | None = None,
    scheduler: Any = None,
    work: PathLike | None = None,
    offline: bool = False,
) -> Results:
    """Document a corpus: where its text comes from, what it says, and what was excluded.

    `corpus` is a corpus folder, a file, a folder of files, a glob, an `hf://` data set, a `datasets` data set
    or a pandas DataFrame. The datasheet is written to `out`; with None, nothing is written. `scheduler` is a
    Dask client or a scheduler's address. The other arguments are the options of `ccaudit datasheet`.

    Returns the results: `.tables` are DataFrames by name, and `.facts` the headline numbers by section.
    """
    settings = AuditSettings(
        reading=ReadOptions(text_field, url_field, encoding, skip_bad),
        variant=variant,
        group=group,
        excluded=text_of(excluded),
        blocklist=text_of(blocklist),
        rules=rules,
        benchmarks=listed(benchmarks),
        lexicons=tuple(map(str, listed(lexicons))),
        terms=listed(terms),
        geoip=text_of(geoip),
        labels=tuple(map(str, listed(labels))),
        probe=text_of(probe),
        sample=sample,
        seed=seed,
        sections=listed(sections),
        offline=offline,
    )
    if out is not None:
        from ccaudit_audit.render import output  # Late: drawing needs libraries that are slow to import.

        output.check_datasheet(out, answers, templates)
    subject = open_subject(corpus, settings, Execution(workers, scheduler, offline))
    results = audit(subject, None if work is None else locate(work))
    if out is not None:
        output.write_datasheet(results, out, answers, templates)
    return results
