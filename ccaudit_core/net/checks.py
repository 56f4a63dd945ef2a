"""Puts one small question to each outside service, and says what came of it in words fit for a bug report."""

import hashlib
import os
import platform
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal, NamedTuple
from urllib.request import getproxies

from ccaudit_core.errors import CcauditError, Unavailable
from ccaudit_core.net.downloads import require_answer
from ccaudit_core.net.network import http_client, is_loopback, is_offline
from ccaudit_core.net.resources import Resource, editions
from ccaudit_core.text.urls import site_of

TIMEOUT_SECONDS = 20
LONGEST_PAUSE_SECONDS = 5
"""A server that has asked an earlier run to stay away is left alone."""
_OPENING_BYTES = 10_000


class Question(NamedTuple):
    service: str
    address: str
    ask: Callable[[], str]
    """Returns what was found, or raises."""


@dataclass(frozen=True)
class ServiceCheck:
    service: str
    host: str
    outcome: Literal["works", "FAILS", "skipped"]
    detail: str
    seconds: float = 0.0


class ServiceChecks(list[ServiceCheck]):
    @property
    def ok(self) -> bool:
        return all(each.outcome != "FAILS" for each in self)

    def __str__(self) -> str:
        """It holds no path, password or token."""
        proxies = {address.partition("://")[0] for address in getproxies().values() if "://" in address}
        token = "set" if os.environ.get("HF_TOKEN") else "not set"
        rows = [(each.service, each.host, each.outcome, f"{each.seconds:.1f} s") for each in self]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            ", ".join(f"{name} {version(name)}" for name in ("ccaudit", "httpx", "waybackpy")),
            f"Python {platform.python_version()} on {platform.system()} {platform.machine()}; "
            f"proxy: {', '.join(sorted(proxies)) or 'none'}; HF_TOKEN: {token}",
            "",
        ]
        for row, each in zip(rows, self, strict=True):
            detail = each.detail if each.detail.isprintable() else ascii(each.detail)
            lines.append("  ".join([*map(str.ljust, row, widths), detail]))
        return "\n".join(lines)


def ask_each(questions: Iterable[Question], offline: bool) -> ServiceChecks:
    return ServiceChecks(_answer(question, offline) for question in questions)


def _answer(question: Question, offline: bool) -> ServiceCheck:
    is_remote = "://" in question.address
    host = (site_of(question.address) or "") if is_remote else "a folder"
    if is_remote and is_offline(offline) and not is_loopback(question.address):
        return ServiceCheck(question.service, host, "skipped", "not asked, being offline")
    started = time.monotonic()
    try:
        return ServiceCheck(question.service, host, "works", question.ask(), time.monotonic() - started)
    except CcauditError as failure:
        detail = failure.cause if isinstance(failure, Unavailable) else str(failure)
    except Exception as error:  # A surprise is what the check is for. Its message could hold a password.
        detail = f"unexpected {type(error).__name__}"
    return ServiceCheck(question.service, host, "FAILS", detail, time.monotonic() - started)


def download_question(service: str, resource: Resource, opening: bytes, offline: bool) -> Question:
    """Asks for the start of a download. A file that ends there must have its published checksum."""
    addresses = list(editions(resource.url or "").values())

    def ask() -> str:
        require_answer(addresses[0], offline)
        for address in addresses:
            with (
                http_client(address, offline, timeout=TIMEOUT_SECONDS, follow_redirects=True) as client,
                client.stream("GET", address) as reply,
            ):
                if reply.is_success:
                    start = next(reply.iter_bytes(_OPENING_BYTES), b"")
                    break
        else:
            raise Unavailable(f"status {reply.status_code}")
        is_whole = len(start) < _OPENING_BYTES
        is_other_file = is_whole and resource.sha256 not in (None, hashlib.sha256(start).hexdigest())
        if is_other_file or not start.startswith(opening):
            raise Unavailable(f"something else came in place of {resource.name}")
        return f"{resource.name} {'is as expected' if is_whole else 'starts as expected'}"

    return Question(service, addresses[0], ask)
