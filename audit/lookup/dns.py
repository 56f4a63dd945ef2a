"""Finds today's address of each sampled host. No host is contacted."""

import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ccaudit_audit.lookup import store
from ccaudit_audit.lookup.settings import LookupSettings, Resolver
from ccaudit_core.runtime.progress import progress

THREADS = 8


def system_resolver(host: str) -> str | None:
    """The lowest IPv4 address, or else the lowest IPv6 one, since DNS shuffles its answers."""
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError:
        return None
    except socket.gaierror as error:
        if error.errno in (socket.EAI_NONAME, socket.EAI_NODATA):
            return None
        raise
    return min((family != socket.AF_INET, str(address[0])) for family, _, _, _, address in answers)[1]


def _resolve(resolver: Resolver, host: str) -> store.Resolution:
    try:
        address = resolver(host)
    except OSError:
        return store.Resolution(host, "failed", None, store.today())
    return store.Resolution(host, "resolved" if address else "no_such_host", address, store.today())


def ask_dns(hosts: Sequence[str], settings: LookupSettings) -> None:
    journal = store.dns_journal(settings.resolver_name)
    if journal.header() is None:
        journal.write({"resolver": settings.resolver_name})
    pool = ThreadPoolExecutor(THREADS)
    try:
        with progress("Resolving hosts", len(hosts)) as advance:
            for resolution in pool.map(partial(_resolve, settings.resolver or system_resolver), hosts):
                journal.append([resolution])
                advance(1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
