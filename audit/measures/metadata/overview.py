"""The paper's table 1: documents, tokens and bytes in each variant. With `--read`, they are estimates."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import DETAIL, NOTE, Finding, Population, Search, Weight, picked
from ccaudit_audit.engine.disclosure import (
    FILE_WORDS,
    LETTERS,
    Held,
    Holders,
    bit_columns,
    gathered_bits,
    has_few_sources,
    holder_bits,
    may_publish,
)
from ccaudit_audit.measures.model_tokens import tokenizer_of
from ccaudit_audit.measures.sizes import IN_ORDER_OF_CLEANING, size_columns, sizes_of
from ccaudit_audit.stats.scaling import Scaling
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.fields import UNIT
from ccaudit_core.text.documents import Documents

# English has about 5 bytes to a token and Russian about 10. Far more means that words were not told apart.
MAX_BYTES_PER_WORD = 14


@engine.register("overview", view="metadata", place=0)
class Overview(engine.Measure):
    tokenizer: ResourceFile | None = None
    reads_a_part: bool = False

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        return cls(tokenizer_of(subject), subject.corpus.drawn is not None)

    @property
    def record_fields(self) -> list[str]:
        return [UNIT] * self.reads_a_part

    @property
    def partials(self) -> Mapping[str, engine.Rows]:
        tables: dict[str, engine.Rows] = {"sizes": engine.Sum("variant"), "file_words": Held("word")}
        return tables | ({"by_unit": engine.Sum("variant", "unit")} if self.reads_a_part else {})

    def observe(self, batch: engine.Batch) -> engine.Tables:
        tables = {"sizes": sizes_of(batch.variants, self.tokenizer), "file_words": _file_words(batch.pages)}
        if self.reads_a_part:
            tables["by_unit"] = pa.concat_tables(
                engine.table_of(
                    variant=variant, unit=documents.field(UNIT), **size_columns(documents, self.tokenizer)
                )
                for variant, documents in batch.variants.items()
            )
        return tables

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        table = merged.query(IN_ORDER_OF_CLEANING)
        read = table.set_index("variant").loc[subject.variant]
        if subject.corpus.drawn:
            table = _scaled(table, merged.frame("by_unit"), Scaling(subject.corpus.drawn))
        rows = {row.pop("variant"): row for row in table.to_dict("records")}
        facts = rows[subject.variant] | {
            "variants": list(rows),
            "empty_share": read["empty_documents"] / read["documents"] if read["documents"] else None,
            "tokens_are_words": not 0 < MAX_BYTES_PER_WORD * read["tokens"] < read["bytes"],
        }
        if self.tokenizer:
            facts |= {"tokenizer": self.tokenizer.name, "tokenizers_version": version("tokenizers")}
        return engine.Findings({"overview": table}, facts | {FILE_WORDS: _publishable_words(merged)})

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
    bits = gathered_bits(holder_bits(pages), rows, own_files, len(files.dictionary))
    words = [["", *LETTERS.findall(file)] for file in files.dictionary.to_pylist()]
    return engine.Groups.of(pa.array(words, pa.list_(pa.string()))).label(pa.table(bit_columns(bits)), "word")


def _publishable_words(merged: engine.Merged) -> list[str]:
    held = {row["word"]: Holders.of_bits(row) for row in merged.frame("file_words").to_dict("records")}
    is_kind = has_few_sources(held.pop("", Holders()))
    return [word for word, holders in held.items() if may_publish(holders, is_kind=is_kind)]


def _scaled(sizes: pd.DataFrame, by_unit: pd.DataFrame, scaling: Scaling) -> pd.DataFrame:
    names = list(by_unit.columns.drop(["variant", "unit"]))
    totals = (scaling.totals(by_unit[by_unit["variant"] == variant], names) for variant in sizes["variant"])
    # What is not scaled says so in its name.
    others = sizes.drop(columns=["variant", *names]).add_suffix("_read")
    return pd.concat([sizes["variant"], pd.DataFrame(totals).astype("Int64"), others], axis=1)
