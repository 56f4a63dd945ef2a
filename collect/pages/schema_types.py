"""The kinds of thing that a page's markup says it is."""

import re
from collections.abc import Sequence

from lxml.etree import XPath
from lxml.html import HtmlElement

from ccaudit_collect.study.page_settings import SchemaSettings

_JSON_LD = XPath("//script[contains(translate(@type, 'LDJSON', 'ldjson'), 'ld+json')]/text()")
_MICRODATA_AND_RDFA = XPath("//@itemtype | //@typeof")
_TYPE_METAS = {"og:type", "dc.type", "dcterms.type"}  # OpenGraph and Dublin Core.
# Read without a JSON parser, since much published JSON-LD is not valid JSON.
_TYPE_VALUE = re.compile(r'"@type"\s*:\s*("[^"]*"|\[[^\[\]]*\])')
_NAME = re.compile(r'[^\s",\[\]]+')
_VOCABULARY = re.compile(r"^.*[/#:]")


def schema_types(tree: HtmlElement) -> tuple[str, ...]:
    """At any depth, without their vocabulary: `https://schema.org/Product` is `Product`."""
    values = [value for script in _JSON_LD(tree) for value in _TYPE_VALUE.findall(script)]
    values += _MICRODATA_AND_RDFA(tree)
    for meta in tree.iter("meta"):
        if (meta.get("property") or meta.get("name") or "").lower() in _TYPE_METAS:
            values.append(meta.get("content", ""))
    names = {_VOCABULARY.sub("", name.rstrip("\\/")) for value in values for name in _NAME.findall(value)}
    return tuple(sorted(names - {""}))


def rejected_type(types: Sequence[str], settings: SchemaSettings) -> str | None:
    """Case and dots are ignored, so that OpenGraph's `music.album` is `MusicAlbum`."""
    held = {_folded(name) for name in types}
    if any(_folded(name) in held for name in settings.forgiven_beside):
        return None
    return next((name for name in settings.rejected if _folded(name) in held), None)


def _folded(name: str) -> str:
    return name.lower().replace(".", "")
