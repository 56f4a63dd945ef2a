"""How much of the kept and of the removed text comes from the domains on a user's lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings, NotApplicable
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.measures.metadata.listed_domains import entry_covering, listed_domains
from ccaudit_audit.measures.model_tokens import tokenizer_of
from ccaudit_audit.measures.sizes import size_columns
from ccaudit_audit.stats.too_little import no_urls
from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile, user_file

KEPT, REMOVED = "kept", "removed"


@register("domain_lists", view="metadata", place=12)
@dataclass(frozen=True)
class DomainLists(Measure):
    lists: tuple[tuple[str, ResourceFile], ...]
    filter: str
    tokenizer: ResourceFile | None

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        if not subject.settings.domain_lists:
            raise NotApplicable
        lists: dict[str, ResourceFile] = {}
        for typed in subject.settings.domain_lists:
            name, _, path = (part.strip() for part in typed.partition("="))
            if not (name and path):
                raise InputError(f"--domain-list {typed}: give a name and a file, as opted_out=domains.txt.")
            if name in lists:
                raise InputError(f"--domain-list: two lists are named {name}. Give each a name of its own.")
            lists[name] = user_file(path)
            listed_domains(lists[name])  # Refuses a wrong file before the pass.
        subject.resources.extend(lists.values())
        return cls(tuple(lists.items()), subject.filters[0].name, tokenizer_of(subject))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"listed": Sum("list", "text", "domain")}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        texts = {
            KEPT: batch.included,
            REMOVED: batch.pages.where(batch.verdicts.of_filter(self.filter).removed),
        }
        tables = [
            pa.table(
                {
                    "list": pa.repeat(name, len(documents)),
                    "text": pa.repeat(text, len(documents)),
                    "domain": pa.array(
                        [entry_covering(site, domains) for site in documents.sites], pa.string()
                    ),
                    **size_columns(documents, self.tokenizer),
                    "without_url": pa.array([site is None for site in documents.sites], pa.bool_()),
                }
            )
            for name, file in self.lists
            for domains in [listed_domains(file)]
            for text, documents in texts.items()
        ]
        return {"listed": pa.concat_tables(tables)}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        rows = merged.frame("listed")
        if rows["without_url"].sum() == rows["documents"].sum():
            raise no_urls()
        sizes = ["documents", "tokens", *["model_tokens"] * bool(self.tokenizer)]
        summary = []
        for name, file in self.lists:
            for text, every in rows[rows["list"] == name].groupby("text"):
                listed = every.dropna(subset="domain")
                summary.append(
                    {
                        "list": name,
                        "text": text,
                        **listed[sizes].sum().to_dict(),
                        "share_of_documents": listed["documents"].sum() / every["documents"].sum(),
                        "share_of_tokens": listed["tokens"].sum() / (every["tokens"].sum() or float("nan")),
                        "all_documents": every["documents"].sum(),
                        "without_url": every["without_url"].sum(),
                        "entries_found": len(listed),
                        "entries": len(listed_domains(file)),
                    }
                )
        found = rows.dropna(subset="domain")[["list", "text", "domain", *sizes]]
        found = found.sort_values(
            ["text", "tokens"], ascending=[True, False], kind="stable", ignore_index=True
        )
        facts = {name: {row["text"]: row for row in summary if row["list"] == name} for name, _ in self.lists}
        return Findings({"domain_lists": pd.DataFrame(summary), "domain_list_matches": found}, facts)
