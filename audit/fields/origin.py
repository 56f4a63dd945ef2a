"""Where and when a document is from, by its URL and dates."""

from collections.abc import Sequence

from ccaudit_core.errors import InputError
from ccaudit_core.fields import Field, Kind, register
from ccaudit_core.readers.conditions import as_number
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.urls import NO_SUFFIX, registered_domain, site_of, suffix_of


class _OfOrigin(Field):
    reads_text, is_public, stands_in = False, True, True


@register("site", "Site")
class Site(_OfOrigin):
    kind = Kind.TEXT

    def derive(self, documents: Documents) -> Sequence[str | None]:
        return documents.sites

    def spelt(self, typed: str, option: str) -> str:
        """A whole URL will do."""
        found = typed if typed == NO_SUFFIX else site_of(typed if "//" in typed else f"//{typed}")
        if found is None:
            raise InputError(f"{option} {typed}: this is no host name. Give it as the datasheet's tables do.")
        return found


@register("domain", "Domain")
class Domain(Site):
    def derive(self, documents: Documents) -> Sequence[str | None]:
        return [site and registered_domain(site) for site in documents.sites]


@register("suffix", "Suffix")
class Suffix(Site):
    def derive(self, documents: Documents) -> Sequence[str | None]:
        return [site and suffix_of(site) for site in documents.sites]


@register("year", "Year of capture")
class Year(_OfOrigin):
    kind = Kind.NUMBER

    def derive(self, documents: Documents) -> Sequence[int | None]:
        return documents.years

    def spelt(self, typed: str, option: str) -> str:
        if as_number(typed) is None:
            raise InputError(f"{option} {typed[:40]}: this is no year. Give a whole number.")
        return typed


@register("published_year", "Year of publication")
class PublishedYear(Year):
    def derive(self, documents: Documents) -> Sequence[int | None]:
        return [int(published[:4]) if published else None for published in documents.published]
