"""Opens a corpus for an audit, and decides where its excluded view comes from."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from upath import UPath

from ccaudit_audit.engine.batch import SUPPLIED, WHOLE_CORPUS
from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.sources.foreign import SuppliedSource, WhatIfSource, what_if_reasons
from ccaudit_audit.sources.ledger import GROUP, LedgerSource
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.filters.blocklist import blocklist_entries, choose_blocklist
from ccaudit_core.filters.c4.rules import rule_set
from ccaudit_core.ledger import Ledger, is_ledger
from ccaudit_core.ledger.schema import SCHEMA, VARIANT_TEXT
from ccaudit_core.net.resources import ResourceFile, user_file
from ccaudit_core.readers.corpus import open_corpus
from ccaudit_core.readers.remote import reaching
from ccaudit_core.readers.shards import Corpus, InputFile
from ccaudit_core.runtime.progress import log
from ccaudit_core.runtime.workers import Execution


def open_subject(source: Any, settings: AuditSettings, execution: Execution, what_if: bool = True) -> Subject:
    """`source` is a corpus folder of ours, or anything that `open_corpus` reads.

    Without `what_if`, a corpus that we did not build needs no blocklist.
    """
    if not isinstance(source, str | os.PathLike | UPath):
        return _open_foreign(source, settings, execution, what_if)
    with reaching(source, settings.offline):
        ledger = Ledger.open(source) if is_ledger(source) else None
    if ledger:
        return replace(_open_ledger(ledger, settings, execution), typed=str(source))
    return replace(_open_foreign(source, settings, execution, what_if), typed=str(source))


def _open_foreign(source: Any, settings: AuditSettings, execution: Execution, what_if: bool) -> Subject:
    if settings.group or settings.variant not in (None, WHOLE_CORPUS):
        option = "--group" if settings.group else "--variant"
        raise InputError(f"{option} needs a corpus folder that ccaudit built or collected. Leave it out.")

    corpus = open_corpus(source, settings.reading, execution.worker_count, settings.offline)
    blocklist = _blocklist_if_any(settings) if what_if else None
    entries = blocklist_entries(blocklist) if blocklist else ()
    if settings.excluded is None:
        rules = rule_set(settings.rules)
        judged = [WhatIfSource(shard, entries, rules) for shard in corpus.shards]
        reasons = what_if_reasons(rules, entries)
        return Subject(corpus, settings, execution, judged, WHOLE_CORPUS, "what_if", reasons, blocklist)

    removed = open_corpus(settings.excluded, settings.reading, execution.worker_count, settings.offline)
    if {shard.key for shard in corpus.shards} & {shard.key for shard in removed.shards}:
        raise InputError(f"{settings.excluded}: --corpus holds these files too. Keep the removed text apart.")
    sources = [
        SuppliedSource(shard, entries, side is removed) for side in (corpus, removed) for shard in side.shards
    ]
    files = [*corpus.files, *(replace(file, name=f"{file.name} (excluded)") for file in removed.files)]
    corpus = replace(corpus, files=files, fields=[*corpus.fields, *removed.fields])
    return Subject(corpus, settings, execution, sources, WHOLE_CORPUS, "supplied", [SUPPLIED], blocklist)


def _blocklist_if_any(settings: AuditSettings) -> ResourceFile | None:
    try:
        return choose_blocklist(settings.blocklist, settings.offline)
    except Unavailable as lack:
        log.warning("%s", lack)
        return None


def _open_ledger(ledger: Ledger, settings: AuditSettings, execution: Execution) -> Subject:
    folder = ledger.folder.resolve() if isinstance(ledger.folder, Path) else ledger.folder
    if settings.excluded is not None:
        raise InputError(f"{ledger.folder} already holds its excluded pages. Leave out --excluded.")
    variant, group = ledger.choose_variant(settings.variant), _choose_group(ledger, settings.group)
    blocklist = None if settings.blocklist is None else user_file(settings.blocklist)
    entries = blocklist_entries(blocklist) if blocklist else ()
    sources = [
        LedgerSource(shard, ledger.variants, ledger.reasons, variant, group, entries)
        for shard in ledger.shards
    ]
    files = [
        InputFile(shard.stored.path, shard.size, "Parquet", VARIANT_TEXT[variant], "url")
        for shard in ledger.shards
    ]
    is_collected = "collection" in ledger.manifest
    corpus = Corpus(folder.name, str(folder), (), files, fields=[*SCHEMA.names, *[GROUP] * is_collected])
    settings = replace(settings, group=group)
    return Subject(
        corpus,
        settings,
        execution,
        sources,
        variant,
        "ledger",
        ledger.reasons,
        blocklist,
        folder,
        ledger.manifest,
    )


def _choose_group(ledger: Ledger, typed: str | None) -> str | None:
    if typed is None:
        return None
    terms = ledger.manifest.get("collection", {}).get("study", {}).get("terms", [])
    groups = {str(term["group"]).lower(): str(term["group"]) for term in terms}
    if typed.strip().lower() not in groups:
        remedy = (
            f"Choose from {', '.join(groups.values())}." if groups else "Only a collected corpus has groups."
        )
        raise InputError(f"{ledger.folder} has no term group {typed!r}. {remedy}")
    return groups[typed.strip().lower()]
