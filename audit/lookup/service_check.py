"""What `ccaudit resources --check` asks of the services behind `lookup`."""

from functools import partial

from ccaudit_audit.lookup import dns
from ccaudit_audit.lookup.cdx import NoAnswer, fetch, first_capture
from ccaudit_audit.lookup.settings import LookupSettings
from ccaudit_core.errors import Unavailable
from ccaudit_core.net.checks import LONGEST_PAUSE_SECONDS, Question
from ccaudit_core.net.network import http_client
from ccaudit_core.net.pacing import PacePlace, Pacer

KNOWN_HOST = "example.com"


def lookup_questions(settings: LookupSettings, offline: bool) -> list[Question]:
    endpoint = settings.endpoint

    def ask_wayback() -> str:
        Pacer("it", PacePlace.of(endpoint), settings.rate / 60, LONGEST_PAUSE_SECONDS).wait_for_turn()
        with http_client(endpoint, offline) as client:
            try:
                found = first_capture(KNOWN_HOST, endpoint, partial(fetch, client, timeout=settings.timeout))
            except NoAnswer as failure:
                raise Unavailable(str(failure)) from None
        if not found.first:
            raise Unavailable(f"it gives no capture of {KNOWN_HOST}")
        return f"{KNOWN_HOST} was first captured on {found.first}"

    def ask_dns() -> str:
        if not dns.system_resolver(KNOWN_HOST):
            raise Unavailable(f"it finds no address for {KNOWN_HOST}")
        return f"{KNOWN_HOST} has an address"

    return [
        Question("Wayback Machine", endpoint, ask_wayback),
        Question("DNS", f"dns://{KNOWN_HOST}", ask_dns),
    ]
