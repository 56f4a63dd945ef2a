"""Downloads a file, and finds out quickly when there is no network."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from ccaudit_core.errors import Unavailable
from ccaudit_core.net.network import http_client, is_loopback, require_reachable
from ccaudit_core.runtime.progress import progress
from ccaudit_core.text.urls import site_of

PROBE_SECONDS = 10.0  # A slow name server alone can take five.
READ_SECONDS = 30.0
# A firewall may block one host alone, but two that keep us waiting mean that there is no network.
MAX_SILENT_HOSTS = 2
FORGET_SECONDS = 300
MAX_DOWNLOAD_BYTES = 2_000_000_000

_failures: dict[str, tuple[float, bool]] = {}
"""For each origin that gave no answer: when, and whether it kept us waiting."""


def hub_address() -> str:
    """The Hugging Face Hub, or the mirror that its own libraries are told to use."""
    return os.environ.get("HF_ENDPOINT") or "https://huggingface.co"


def require_answer(url: str, offline: bool) -> None:
    """Raises `Unavailable` unless the host answers. Call it before a library that would retry for minutes."""
    import httpx

    require_reachable(url, offline)
    origin = str(httpx.URL(url).join("/"))
    recent = {
        each: waited for each, (at, waited) in _failures.items() if time.monotonic() - at < FORGET_SECONDS
    }
    refusal = Unavailable(f"{site_of(url)} does not answer", "Check the network.")
    if origin in recent or (sum(recent.values()) >= MAX_SILENT_HOSTS and not is_loopback(url)):
        raise refusal
    answered, client = threading.Event(), http_client(url, offline, timeout=2 * PROBE_SECONDS)

    def probe() -> None:
        with suppress(httpx.HTTPError), client:
            client.head(origin)
            answered.set()

    # In a thread, since no timeout covers the look-up of a name.
    thread = threading.Thread(target=probe, daemon=True)
    thread.start()
    thread.join(PROBE_SECONDS)
    if not answered.is_set():
        _failures[origin] = time.monotonic(), thread.is_alive()
        raise refusal


def download(url: str, path: Path, offline: bool = False) -> None:
    """Raises `Unavailable` unless the whole reply has arrived."""
    import httpx

    require_answer(url, offline)
    try:
        with (
            http_client(url, offline, timeout=READ_SECONDS, follow_redirects=True) as client,
            client.stream("GET", url) as reply,
        ):
            if reply.status_code != httpx.codes.OK:
                raise Unavailable(f"{url} answers with status {reply.status_code}", "Try again later.")
            total = int(reply.headers.get("Content-Length", 0))
            with path.open("wb") as file, progress(f"Fetching {url}", total) as advance:
                for block in reply.iter_bytes():
                    advance(file.write(block))
                    if file.tell() > MAX_DOWNLOAD_BYTES:
                        raise Unavailable(f"{url} sends more than the limit of {MAX_DOWNLOAD_BYTES:,} bytes")
    except httpx.HTTPError as error:
        raise Unavailable(f"The download of {url} broke off ({type(error).__name__})", "Try again.") from None
