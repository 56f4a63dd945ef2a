"""A look-up from start to end: draw the sample, say what will be sent, ask."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from upath import UPath

from ccaudit_audit.engine import Subject
from ccaudit_audit.lookup import store
from ccaudit_audit.lookup.dns import ask_dns
from ccaudit_audit.lookup.sampling import draw_sample
from ccaudit_audit.lookup.settings import LookupSettings
from ccaudit_audit.lookup.wayback import ask_wayback
from ccaudit_core.errors import Unavailable
from ccaudit_core.files.scratch import remove_all_drafts
from ccaudit_core.files.storage import exclusive
from ccaudit_core.net.network import is_offline
from ccaudit_core.runtime.progress import log


@dataclass(frozen=True)
class LookupSummary:
    """Counts of sampled documents."""

    sampled: int
    archived: int
    never_archived: int
    blocked: int
    could_not_ask: int
    resolved: int
    """With an address from DNS."""


def look_up(subject: Subject, settings: LookupSettings, work: UPath | None) -> LookupSummary:
    # One run at a time, whatever its corpus: two would double the rate.
    with exclusive(store.folder()):
        remove_all_drafts(store.folder())
        captures, resolutions = store.captures(settings.endpoint), store.resolutions(settings.resolver_name)
        sample = _save_sample(subject, settings, captures, work)
        urls = _still_to_ask((document.url for document in sample.documents), captures, {"failed"})
        # Some systems say "no such host" when they have no network, so that is asked again too.
        without_address = (document.host for document in sample.documents if not document.address)
        hosts = _still_to_ask(without_address, resolutions, {"failed", "no_such_host"})
        if hosts and settings.resolver is None and is_offline(subject.settings.offline):
            log.info("Offline, so DNS is not asked about %d hosts.", len(hosts))
            hosts = []
        _announce(len(urls), len(hosts), settings)
        if hosts:
            ask_dns(hosts, settings)
        try:
            if urls:
                ask_wayback(urls, settings)
        except Unavailable as stop:
            if len(sample.reached_by_wayback(store.captures(settings.endpoint))) < len(sample.documents):
                raise
            log.warning("%s", stop)  # Only second tries were cut short.
        summary = _summarise(sample)
    if summary.could_not_ask == summary.sampled:
        raise Unavailable(f"{settings.endpoint} gave no answer. Check the address, or try again later.")
    return summary


def _save_sample(
    subject: Subject, settings: LookupSettings, captures: Mapping[str, store.Capture], work: UPath | None
) -> store.LookupSample:
    """A smaller sample never takes from the datasheet what a larger one has found."""
    population, drawn = draw_sample(subject, work)
    for earlier in store.samples(population.fingerprint):
        if (earlier.endpoint, earlier.seed) == (settings.endpoint, subject.settings.seed):
            drawn = max(drawn, earlier.reached_by_wayback(captures), key=len)
    having, lacking = population.with_url, population.documents - population.with_url
    log.info("The sample is %d of the %d documents with a URL (%d have none).", len(drawn), having, lacking)
    sample = store.LookupSample(subject.settings.seed, settings.endpoint, settings.resolver_name, drawn)
    store.save_sample(population.fingerprint, sample)
    return sample


def _still_to_ask(
    names: Iterable[str], known: Mapping[str, store.Capture | store.Resolution], unsettled: set[str]
) -> list[str]:
    """New names first, in the sample's order, and then those that failed before."""
    distinct = dict.fromkeys(names)
    again = [name for name in distinct if name in known and known[name].outcome in unsettled]
    return [name for name in distinct if name not in known] + again


def _announce(urls: int, hosts: int, settings: LookupSettings) -> None:
    if hosts:
        resolver = "this machine's DNS resolver" if settings.resolver is None else "the resolver given"
        log.info("Sending %d host names to %s. No site is contacted.", hosts, resolver)
    if urls:
        log.info(
            "Sending %d URLs to %s, with their query strings but no credentials and no text. "
            "At %g a minute that will take %s (h:mm:ss) or more. Ctrl-C stops it; answers are kept.",
            urls,
            settings.endpoint,
            settings.rate,
            timedelta(seconds=round(60 * urls / settings.rate)),
        )


def _summarise(sample: store.LookupSample) -> LookupSummary:
    captures, resolutions = store.captures(sample.endpoint), store.resolutions(sample.resolver)
    outcomes = Counter(captures[document.url].outcome for document in sample.reached_by_wayback(captures))
    resolved = {host for host, resolution in resolutions.items() if resolution.address}
    return LookupSummary(
        sampled=len(sample.documents),
        archived=outcomes["archived"],
        never_archived=outcomes["never"],
        blocked=outcomes["blocked"],
        could_not_ask=outcomes["failed"],
        resolved=sum(not document.address and document.host in resolved for document in sample.documents),
    )
