"""What the user can choose about a look-up."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ccaudit_core.errors import InputError

INTERNET_ARCHIVE = "https://web.archive.org/cdx/search/cdx"

Resolver = Callable[[str], str | None]
"""A host's IP address, or None if there is no such host. Raises `OSError` if it could not ask."""

_ENDPOINT = re.compile(r"https?://[^\s/?#@]+(?:/[^\s?#]*)?")


@dataclass(frozen=True)
class LookupSettings:
    endpoint: str
    rate: float
    """Requests a minute. The Internet Archive is thought to allow 30."""
    timeout: float
    resolver: Resolver | None
    """None means this machine's DNS, which is not asked offline."""

    def __post_init__(self) -> None:
        if not _ENDPOINT.fullmatch(self.endpoint):
            raise InputError(
                f"--wayback-url takes an address like {INTERNET_ARCHIVE}, with no password or query string."
            )
        for option, value in (("--rate", self.rate), ("--timeout", self.timeout)):
            if not 0.01 <= value <= 1e9:
                raise InputError(f"{option} is {value:g}. Give a number from 0.01 up.")

    @property
    def resolver_name(self) -> str:
        """Keeps the answers of a caller's resolver apart from those of real DNS."""
        return "system" if self.resolver is None else "custom"
