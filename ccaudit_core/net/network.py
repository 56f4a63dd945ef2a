"""What may be contacted, under what name, and how soon again."""

import os
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from importlib.metadata import version
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from ccaudit_core.errors import Unavailable
from ccaudit_core.text.urls import site_of

if TYPE_CHECKING:
    import ssl

    import httpx

USER_AGENT = f"ccaudit/{version('ccaudit')} (research tool that documents web corpora)"


def is_offline(offline: bool = False) -> bool:
    """Whether `--offline` or `CCAUDIT_OFFLINE` forbids all connections but loopback."""
    return offline or os.environ.get("CCAUDIT_OFFLINE", "").lower() not in ("", "0", "false", "no")


@lru_cache(maxsize=10_000)
def as_ip_address(text: str) -> str | None:
    """In its standard spelling. None where the text is no such address."""
    try:
        return str(ip_address(text.strip()))
    except ValueError:
        return None


def is_loopback(url: str) -> bool:
    host = site_of(url) or ""
    return ip_address(host).is_loopback if as_ip_address(host) else host == "localhost"


def require_reachable(url: str, offline: bool) -> None:
    """Call before connecting anywhere, also after a redirect."""
    if is_offline(offline) and not is_loopback(url):
        raise Unavailable(
            f"{site_of(url)} cannot be reached offline", "Drop --offline and CCAUDIT_OFFLINE to allow it."
        )


def http_client(address: str, offline: bool, **options: Any) -> "httpx.Client":
    """For requests to one address. It checks each, so that no redirect can lead out while offline."""
    import httpx

    try:
        return httpx.Client(
            headers={"User-Agent": USER_AGENT, **options.pop("headers", {})},
            verify=_certificates(),
            # A proxy would carry a request for this machine away from it.
            trust_env=not is_loopback(address),
            event_hooks={"request": [lambda request: require_reachable(str(request.url), offline)]},
            **options,
        )
    except ValueError:
        raise Unavailable(
            "The proxy that ALL_PROXY, HTTPS_PROXY or HTTP_PROXY names is of a kind that cannot be used",
            "Its address must start with http://, https:// or socks5://.",
        ) from None


@cache
def _certificates() -> "ssl.SSLContext":
    """Loading them takes longer than a small task."""
    import httpx

    return httpx.create_ssl_context()


def retry_after_seconds(header: str | None) -> float | None:
    """From `Retry-After`, which holds seconds or a date. None if it is absent or holds neither."""
    if re.fullmatch(r"\d+(\.\d+)?", stated := (header or "").strip()):
        return float(stated)
    try:
        moment = parsedate_to_datetime(stated)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
