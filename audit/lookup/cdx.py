"""One question to a Wayback CDX server: when was this URL first captured?

waybackpy builds the query and reads the rows. On its own it has no timeout and takes a short error page for
"never archived", so the request is ours, and it sees only replies that have been checked.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import httpx
from waybackpy import WaybackMachineCDXServerAPI
from waybackpy.cdx_utils import full_url
from waybackpy.exceptions import BlockedSiteError

from ccaudit_audit.lookup.store import Capture, today
from ccaudit_core.net.network import USER_AGENT

MAX_REPLY_BYTES = 1_000_000
EARLIEST_YEAR = 1990
# A redirect or an error page under the same URL can be years older than the page.
ONLY_PAGES = "statuscode:200"
_ROW = re.compile(r"[^ ]+ [0-9]{14} [^ ]+ [^ ]+ (?:[0-9]{3}|-) [^ ]+ (?:[0-9]+|-)")
_BLOCKED = re.compile(r"[\w.: ]{0,200}?(?:Administrative|Robot)AccessControlException")
_NEEDS_AUTHORIZATION = "requires authorization"  # Said of some publishers' URLs, however often one asks.


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    retry_after: str | None = None


class NoAnswer(Exception):
    """The server said nothing about the URL. The message never quotes it."""

    def __init__(self, why: str, reply: Reply | None = None) -> None:
        super().__init__(why)
        self.reply = reply


Fetch = Callable[[str], Reply]


def fetch(client: httpx.Client, address: str, timeout: float) -> Reply:
    """Follows no redirect, so the URL goes to nobody but the endpoint."""
    deadline, body = time.monotonic() + timeout, b""
    try:
        with client.stream("GET", address, headers={"User-Agent": USER_AGENT}, timeout=timeout) as response:
            for part in response.iter_bytes():
                body += part
                if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise NoAnswer("a reply with no end")
    except httpx.TimeoutException:
        raise NoAnswer(f"no reply in {timeout:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NoAnswer(f"no reply ({type(error).__name__})") from None
    return Reply(response.status_code, body.decode(errors="replace"), response.headers.get("Retry-After"))


def _checked_rows(reply: Reply) -> list[str]:
    text = reply.text.strip()
    if reply.status in (200, 403) and _BLOCKED.match(text):
        raise BlockedSiteError
    if reply.status in (401, 403) and _NEEDS_AUTHORIZATION in text:
        raise BlockedSiteError
    if reply.status != 200:
        raise NoAnswer(f"status {reply.status}", reply)
    if text in ("", "[]"):
        return []
    # What follows an empty line is the key to the next page of rows.
    rows = text.replace("\r\n", "\n").partition("\n\n")[0].split("\n")
    if not all(map(_ROW.fullmatch, rows)):
        raise NoAnswer("a reply that is no list of captures", reply)
    return rows


class _FirstCaptureQuery(WaybackMachineCDXServerAPI):  # type: ignore[misc]
    def __init__(self, url: str, endpoint: str, fetch: Fetch) -> None:
        # A star would ask for every URL with that beginning.
        super().__init__(url.replace("*", "%2A"), filters=[ONLY_PAGES])
        self.endpoint, self._fetch = endpoint, fetch
        self.rows: list[str] = []

    def cdx_api_manager(self, payload: dict[str, str], headers: dict[str, str]) -> Iterator[str]:
        self.rows = _checked_rows(self._fetch(full_url(self.endpoint, payload | {"limit": "1"})))
        yield "\n".join(self.rows)


def first_capture(url: str, endpoint: str, fetch: Fetch) -> Capture:
    """Archived, never archived or blocked. Anything else raises `NoAnswer`."""
    query = _FirstCaptureQuery(url, endpoint, fetch)
    try:
        days = [snapshot.datetime_timestamp.date() for snapshot in query.snapshots()]
    except BlockedSiteError:
        return Capture(url, "blocked", None, today())
    except ValueError:
        raise NoAnswer("a capture with an impossible date") from None
    if not query.rows:
        return Capture(url, "never", None, today())
    # waybackpy passes over short rows in silence.
    if len(days) < len(query.rows) or not EARLIEST_YEAR <= min(days).year <= today().year + 1:
        raise NoAnswer("a capture that cannot be read")
    return Capture(url, "archived", min(days), today())
