"""The keys under which Common Crawl's index may list a URL."""

import re
import warnings
from typing import Any
from urllib.parse import unquote

with warnings.catch_warnings(action="ignore"):  # About escapes in its source, when that is first compiled.
    from surt import GoogleURLCanonicalizer, IAURLCanonicalizer, surt

_REPEATED_WWW = re.compile(r"(?:,www\d*)+(?=(?::\d+)?$)")
_ESCAPES = re.compile(r"(?:%[89a-f][0-9a-f])+")
_REVERSED_ADDRESS = re.compile(r"\d+,\d+,\d+,\d+")


def index_keys(url: str) -> list[str]:
    """The likeliest first, and none for what is no URL. The index's Java code and `surt` differ in places."""
    try:
        key = str(surt(url, canonicalizer=_without_dns))
    except (ValueError, AttributeError, TypeError):
        return []
    host, bracket, rest = key.partition(")")
    hosts = [_REPEATED_WWW.sub("", host), host]
    if _REVERSED_ADDRESS.fullmatch(host):
        hosts.append(".".join(reversed(host.split(","))))
    rests = [rest, _ESCAPES.sub(_escaped_twice, rest)]
    return list(dict.fromkeys(host + bracket + rest for host in hosts for rest in rests))


def _without_dns(url: Any, **options: Any) -> Any:
    """`surt`'s usual steps, but for the host: it would send any that looks like a number to DNS."""
    host, url.host = url.host, url.host and b"host"
    url = GoogleURLCanonicalizer.canonicalize(url, **options)
    if host:
        name = unquote(host.decode()).replace("..", ".").strip(".").lower()
        url.host = name.encode("ascii" if name.isascii() else "idna")
    return IAURLCanonicalizer.canonicalize(url, **options)


def _escaped_twice(escapes: re.Match[str]) -> str:
    """Until 2025, the index wrote `%e9` as `%25e9` where the bytes are not UTF-8."""
    text = unquote(escapes[0], errors="surrogateescape")
    return "".join(
        f"%{byte:02x}" if character.encode(errors="ignore") else f"%25{byte:02x}"
        for character in text
        for byte in character.encode(errors="surrogateescape")
    )
