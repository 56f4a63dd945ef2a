"""How much of the kept and of the removed text is on a user's lists."""

import re
from collections.abc import Iterator
from typing import Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import NOT_FOUND, NOTE, Finding, Population, Search, Weight
from ccaudit_audit.engine.batch import id_forms
from ccaudit_audit.measures.sizes import Sizes
from ccaudit_audit.stats.too_little import no_urls
from ccaudit_core.errors import InputError
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.list_index import Match
from ccaudit_core.readers.list_keys import BY_URL
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents

KEPT, REMOVED = "kept", "removed"
BY_ID = "(by id)"


@engine.register("domain_lists", view="metadata", place=12)
class DomainLists(engine.Measure):
    reads_verdicts = True
    lists: tuple[tuple[str, DocumentList], ...]
    filter: str
    sizes: Sizes
    partials = {"listed": engine.Sum("list", "text", "domain", "entry")}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        if not subject.settings.domain_lists:
            raise engine.NotApplicable
        lists: dict[str, DocumentList] = {}
        for typed in subject.settings.domain_lists:
            name, path = _name_and_path(typed)
            if not (name and path):
                raise InputError(f"--domain-list {typed}: give a name and a file, as opted_out=domains.txt.")
            if name in lists:
                raise InputError(f"--domain-list: two lists are named {name}. Give each a name of its own.")
            lists[name] = listed = DocumentList.read([path], unique_record_ids=subject.folder is not None)
            if not listed.indexes[0].all_kinds:
                raise InputError(f"{path}: the list holds no domain. Write one on each line, as example.org.")
            subject.resources.extend(listed.files)
        return cls(tuple(lists.items()), subject.filters[0].name, Sizes.of(subject))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        removed = batch.verdicts.of_filter(self.filter).removed
        texts = {KEPT: (batch.included, batch.chosen), REMOVED: (batch.pages.where(removed), removed)}
        tables = [
            engine.table_of(
                list=name,
                text=text,
                domain=list(map(_domain, entries, documents.sites)),
                entry=pa.array([each and each.entry for each in entries], pa.int64()),
                **self.sizes.columns(documents),
                without_url=pa.array([site is None for site in documents.sites], pa.bool_()),
            )
            for name, listed in self.lists
            for text, (documents, pages) in texts.items()
            for entries in [_entries(listed, batch, documents, pages)]
        ]
        return {"listed": pa.concat_tables(tables)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rows = merged.frame("listed")
        sizes = self.sizes.names("documents", "tokens")
        summary = []
        for name, listed in self.lists:
            index, own = listed.indexes[0], rows[rows["list"] == name]
            found = set(own["entry"].dropna())
            if not found and index.kinds & BY_URL and own["without_url"].sum() == own["documents"].sum():
                raise no_urls()
            # A line that names no site or page has turned out to be a record's id.
            ids = len(index.passed_over.keys() & found)
            if not index.size + ids:
                raise engine.NotMeasured(
                    f"No line of the list {name} names a site, a page or a record.",
                    f"ccaudit datasheet --corpus CORPUS --domain-list {name}=FILE",
                )
            for text, every in own.groupby("text"):
                on_list = every.dropna(subset="domain")
                summary.append(
                    {
                        "list": name,
                        "text": text,
                        **on_list[sizes].sum().to_dict(),
                        "share_of_documents": on_list["documents"].sum() / every["documents"].sum(),
                        "share_of_tokens": on_list["tokens"].sum() / (every["tokens"].sum() or float("nan")),
                        "all_documents": every["documents"].sum(),
                        "without_url": every["without_url"].sum(),
                        "entries_found": on_list["entry"].nunique(),
                        "entries": index.size + ids,
                        "passed_over": len(index.passed_over) - ids,
                    }
                )
        matches = rows.groupby(["list", "text", "domain"], as_index=False)[sizes].sum()
        matches = matches.sort_values(["text", "tokens"], ascending=[True, False], ignore_index=True)
        facts = {name: {row["text"]: row for row in summary if row["list"] == name} for name, _ in self.lists}
        return engine.Findings({"domain_lists": pd.DataFrame(summary), "domain_list_matches": matches}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        files = dict(map(_name_and_path, results.run["options"]["--domain-list"]))
        for name, texts in facts.items():
            if not (kept := texts.get(KEPT)):
                continue
            everything = Population(kept["all_documents"])
            if kept["documents"]:
                search = Search.of(ids=files[name], variant=results.run["variant"])
                weight = Weight("concentration", kept["share_of_documents"])
                yield Finding("listed", weight, everything, kept, search)
            else:
                with_url = Population(everything.size - kept["without_url"])
                yield Finding("none_listed", NOT_FOUND, with_url, kept)
            if kept["without_url"] and name == next(iter(facts)):
                yield Finding("without_url", NOTE, Population(kept["without_url"]))
            if kept["passed_over"]:
                yield Finding("passed_over", NOTE, Population(kept["passed_over"], "line"), kept)


def _name_and_path(typed: str) -> tuple[str, str]:
    name, _, path = typed.partition("=")
    return name.strip(), path.strip()


def _entries(
    listed: DocumentList, batch: engine.Batch, documents: Documents, pages: Mask
) -> list[Match | None]:
    ids = [form[pages].tolist() for form in id_forms(batch)] if listed.has_our_ids else []
    return listed.entries_for(documents.record_id, documents.url, *ids)


def _domain(match: Match | None, site: str | None) -> str | None:
    """The results are published, so a path, a page or an id is not named."""
    if match is None:
        return None
    kind, value = match.key
    domain = re.split("[/?]", value)[0]
    return domain if kind in BY_URL and f".{site}".endswith(f".{domain}") else BY_ID
