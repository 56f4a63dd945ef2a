"""The works that a datasheet can cite."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import ascii_lowercase

import yaml

from ccaudit_audit.render import wording


@dataclass(frozen=True)
class Reference:
    key: str
    kind: str
    """BibTeX's entry type."""
    authors: tuple[str, ...]
    """Each "Family, Given", or the name of an organisation."""
    fields: Mapping[str, str]
    """BibTeX's other fields, as plain text."""

    @property
    def short_authors(self) -> str:
        families = [author.split(",")[0] for author in self.authors]
        return f"{families[0]} et al." if len(families) > 2 else " and ".join(families)

    @property
    def year(self) -> str:
        """With a letter where two works would be cited alike."""
        year = self.fields.get("year", "n.d.")
        alike = sorted(
            (work.authors, work.key)
            for work in references().values()
            if (work.short_authors, work.fields.get("year")) == (self.short_authors, year)
        )
        return year + (ascii_lowercase[alike.index((self.authors, self.key))] if len(alike) > 1 else "")

    def cited(self, in_sentence: bool) -> str:
        return (
            f"{self.short_authors} ({self.year})" if in_sentence else f"({self.short_authors}, {self.year})"
        )

    @property
    def in_full(self) -> str:
        names = wording.listing(" ".join(reversed(author.split(", "))) for author in self.authors)
        venue = ("booktitle", "journal", "howpublished", "volume", "pages")
        where = ", ".join(self.fields[name] for name in venue if name in self.fields)
        parts = (names, self.year, self.fields["title"], where)
        return " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts if part)

    @property
    def address(self) -> str | None:
        return f"https://doi.org/{self.fields['doi']}" if "doi" in self.fields else self.fields.get("url")


@cache
def references() -> dict[str, Reference]:
    entries = yaml.load(files("reports_templates").joinpath("references.yaml").read_bytes(), yaml.BaseLoader)
    return {
        key: Reference(key, fields.pop("kind"), tuple(fields.pop("author").split(" and ")), fields)
        for key, fields in entries.items()
    }
