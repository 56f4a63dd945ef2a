"""What may be contacted, and under what name."""

import ipaddress
import os
from importlib.metadata import version

from ccaudit_core.errors import Unavailable
from ccaudit_core.urls import site_of

USER_AGENT = f"ccaudit/{version('ccaudit')} (research tool that documents web corpora)"


def is_offline(offline: bool = False) -> bool:
    """Whether `--offline` or `CCAUDIT_OFFLINE` forbids all connections but loopback."""
    return offline or os.environ.get("CCAUDIT_OFFLINE", "").lower() not in ("", "0", "false", "no")


def is_loopback(url: str) -> bool:
    host = site_of(url) or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_reachable(url: str, offline: bool) -> None:
    """Call before connecting anywhere, also after a redirect."""
    if is_offline(offline) and not is_loopback(url):
        raise Unavailable(
            f"{site_of(url)} cannot be reached offline. Drop --offline and CCAUDIT_OFFLINE to allow it."
        )
