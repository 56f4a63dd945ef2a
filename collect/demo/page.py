"""One made-up page, as its server would send it and as a WET file would hold it."""

import json
from dataclasses import dataclass
from datetime import date
from html import escape

FOOTER = "This page is made up for the ccaudit demo"


@dataclass(frozen=True)
class MadeUpPage:
    site: str
    path: str
    title: str
    lines: list[str]
    """The main text."""
    margin: str = "Home About Archive"
    """A line outside the main text."""
    schema_type: str = "Article"
    published: date | None = None
    copyright_year: int | None = None
    charset: str = "utf-8"

    @property
    def url(self) -> str:
        return f"https://{self.site}/{self.path}"

    @property
    def _footer(self) -> str:
        return f"{FOOTER} © {self.copyright_year}" if self.copyright_year else FOOTER

    @property
    def wet_text(self) -> str:
        return "\n".join([self.title, self.margin, *self.lines, self._footer])

    @property
    def html(self) -> bytes:
        markup = {"@context": "https://schema.org", "@type": self.schema_type}
        if self.published:
            markup["datePublished"] = self.published.isoformat()
        main = "".join(f"<p>{escape(line)}</p>\n" for line in self.lines)
        return (
            f"<!DOCTYPE html>\n<html><head><title>{escape(self.title)}</title>\n"
            f'<script type="application/ld+json">{json.dumps(markup)}</script></head>\n'
            f"<body><nav>{escape(self.margin)}</nav>\n<article>\n{main}</article>\n"
            f"<footer>{self._footer}</footer></body></html>\n"
        ).encode(self.charset)
