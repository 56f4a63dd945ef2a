"""`ccaudit.lookup`."""

from typing import Any

from ccaudit_audit.engine.settings import AuditSettings
from ccaudit_audit.lookup.run import LookupSummary, look_up
from ccaudit_audit.lookup.settings import INTERNET_ARCHIVE, LookupSettings, Resolver
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.files.storage import PathLike, locate
from ccaudit_core.net.network import require_reachable
from ccaudit_core.readers.shards import ReadOptions
from ccaudit_core.runtime.workers import Execution


def lookup(
    corpus: PathLike,
    *,
    wayback_url: str | None = None,
    sample: int = 1000,
    rate: float = 24,
    timeout: float = 30,
    resolver: Resolver | None = None,
    variant: str | None = None,
    group: str | None = None,
    text_field: str | None = None,
    url_field: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    seed: int = 123,
    workers: int | None = None,
    scheduler: Any = None,
    work: PathLike | None = None,
    offline: bool = False,
) -> LookupSummary:
    """Ask when a seeded sample of the corpus's URLs was first archived, and where its hosts are.

    This sends the sampled URLs to the Internet Archive (or to the CDX endpoint `wayback_url`), `rate` a
    minute. Hosts with no recorded address go to DNS, except offline, or to `resolver`: your own function from
    a host to its address, or to None. Answers are kept in the cache as they come. Calling again asks only for
    what is missing, and `datasheet` finds them by itself.
    """
    asking = LookupSettings(wayback_url or INTERNET_ARCHIVE, rate, timeout, resolver)
    require_reachable(asking.endpoint, offline)
    reading = ReadOptions(text_field, url_field, encoding, skip_bad)
    settings = AuditSettings(reading, variant=variant, group=group, sample=sample, seed=seed, offline=offline)
    subject = open_subject(corpus, settings, Execution(workers, scheduler, offline), what_if=False)
    return look_up(subject, asking, locate(work) if work else None)
