"""Makes corpus text fit to publish: no e-mail address, phone number, URL password or query string."""

import re
from urllib.parse import unquote

from ccaudit_core.urls import bare_url

EXCERPT_CHARACTERS = 200
_QUERY = re.compile(r"\?[^\s=]{1,200}=\S*")
_EMAIL = re.compile(r"[^\s@/]{1,200}@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){6,}")


def mask(text: str) -> str:
    """Errs on the side of masking: any run of seven digits goes."""
    return _PHONE.sub("[number]", _EMAIL.sub("[e-mail]", _QUERY.sub("", text)))


def excerpt(text: str, max_characters: int = EXCERPT_CHARACTERS) -> str:
    """The opening of a text, masked, on one line."""
    masked = " ".join(mask(text[: 4 * max_characters + 400]).split())
    return masked if len(masked) <= max_characters else masked[: max_characters - 1] + "…"


def public_url(url: str | None) -> str:
    """A URL as the datasheet may show it."""
    return mask(unquote(bare_url(url)))
