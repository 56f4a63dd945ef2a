"""Sites and suffixes of URLs, and the form in which a URL may be published."""

import re
from functools import cache, lru_cache
from typing import Any

NO_SUFFIX = "(none)"
_URL = re.compile(
    r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*://|//)?(?:[^/?#]*@)?"
    r"(?P<host>\[[0-9A-Fa-f:.]+\]|[^/?#:\s]+)(?P<port>:\d*)?(?P<path>/[^?#;]*)?(?:[?#;].*)?",
    re.DOTALL,
)


def site_of(url: str | None) -> str | None:
    """The whole host name in lower case, or None where the URL has none."""
    parts = _URL.fullmatch(url.strip()) if url else None
    return (parts["host"].lower().strip("[]").rstrip(".") or None) if parts else None


@cache
def _suffix_list() -> Any:
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None)


@lru_cache(maxsize=100_000)
def suffix_of(site: str) -> str:
    """The public suffix, as `co.uk`. Bare addresses and unlisted endings have `NO_SUFFIX`."""
    return str(_suffix_list()(site).suffix) or NO_SUFFIX


def registered_domain(site: str) -> str:
    """The name under the public suffix, as `bbc.co.uk`; the site itself where there is none."""
    return str(_suffix_list()(site).top_domain_under_public_suffix) or site


def bare_url(url: str | None) -> str:
    """The URL without credentials, query string or fragment; empty where it has no host."""
    parts = _URL.fullmatch(url.strip()) if url else None
    return "".join(parts[name] or "" for name in ("scheme", "host", "port", "path")) if parts else ""
