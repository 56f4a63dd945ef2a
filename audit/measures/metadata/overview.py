"""The paper's table 1: documents, tokens and bytes in each variant. With `--read`, they are estimates."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Self

import numpy as np
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import DETAIL, NOTE, Finding, Population, Search, Weight, disclosure, picked
from ccaudit_audit.engine.disclosure import Held, Holders, bit_columns, holder_bits
from ccaudit_audit.measures.sizes import IN_ORDER_OF_CLEANING, Sizes
from ccaudit_audit.stats.scaling import Scaling, unit_field
from ccaudit_core.fields import Field
from ccaudit_core.text.documents import Documents

# English has about 5 bytes to a token and Russian about 10. Far more means that words were not told apart.
MAX_BYTES_PER_WORD = 14


@engine.register("overview", view="metadata", place=0)
class Overview(engine.Measure):
    sizes: Sizes
    unit: Field | None

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(Sizes.of(subject), unit_field(subject.corpus))

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        tables: dict[str, engine.Rows] = {"sizes": engine.Sum("variant"), "file_words": Held("word")}
        return tables | ({"by_unit": engine.Sum("variant", "unit")} if self.unit else {})

    def observe(self, batch: engine.Batch) -> engine.Tables:
        tables = {"sizes": self.sizes.by_variant(batch.variants), "file_words": _file_words(batch.pages)}
        if self.unit:
            tables["by_unit"] = pa.concat_tables(
                engine.table_of(variant=variant, unit=self.unit(documents), **self.sizes.columns(documents))
                for variant, documents in batch.variants.items()
            )
        return tables

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        table = merged.query(IN_ORDER_OF_CLEANING).set_index("variant")
        read = table.loc[subject.variant]
        if subject.corpus.drawn:
            sizes = self.sizes.names("documents", "tokens", "bytes")
            # What is not scaled says so in its name.
            table = table.rename(columns=lambda name: name if name in sizes else f"{name}_read")
            table = Scaling(subject.corpus.drawn).scaled(table, merged.frame("by_unit"), sizes)
        rows = table.to_dict("index")
        facts = rows[subject.variant] | {
            "variants": list(rows),
            "empty_share": read["empty_documents"] / read["documents"] if read["documents"] else None,
            "tokens_are_words": not 0 < MAX_BYTES_PER_WORD * read["tokens"] < read["bytes"],
        }
        if self.sizes.tokenizer:
            facts |= {"tokenizer": self.sizes.tokenizer.name, "tokenizers_version": version("tokenizers")}
        facts[disclosure.FILE_WORDS] = _publishable_words(merged)
        return engine.Findings({"overview": table.reset_index()}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        suffix = "_read" if results.run["read"] else ""
        read, size = Population(facts[f"documents{suffix}"]), picked(facts, "documents", "tokens", "bytes")
        yield Finding("size", DETAIL, read, size, Search.of(pattern="^"))
        if empty := facts[f"empty_documents{suffix}"]:
            weight = Weight("fault", facts["empty_share"])
            yield Finding("empty", weight, read, {"empty": empty}, Search.of(pattern=r"\A\s*\Z"))
        if not facts["tokens_are_words"]:
            yield Finding("tokens_are_phrases", NOTE, read)
        if approximate := facts[f"approximate_documents{suffix}"]:
            yield Finding("approximate_tokens", NOTE, Population(approximate))
        if len(facts["variants"]) > 1:
            yield Finding("variants", NOTE, read, {"has_study": "study" in facts["variants"]})

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        return {"documents": Search() if row["variant"] == "all" else Search.of(variant=row["variant"])}


def _file_words(pages: Documents) -> pa.Table:
    """A document holds each word of its file's name, and the empty word."""
    files = pa.array([(file or "").lower() for file in pages.file], pa.string()).dictionary_encode()
    rows, own_files = np.arange(len(pages)), np.array(files.indices, np.int64)
    bits = disclosure.gathered_bits(holder_bits(pages), rows, own_files, len(files.dictionary))
    words = [["", *disclosure.LETTERS.findall(file)] for file in files.dictionary.to_pylist()]
    return engine.Groups.of(pa.array(words, pa.list_(pa.string()))).label(pa.table(bit_columns(bits)), "word")


def _publishable_words(merged: engine.Merged) -> list[str]:
    held = {row["word"]: Holders.of_bits(row) for row in merged.frame("file_words").to_dict("records")}
    is_kind = disclosure.has_few_sources(held.pop("", Holders()))
    return [word for word, holders in held.items() if disclosure.may_publish(holders, is_kind=is_kind)]
