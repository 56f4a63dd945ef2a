"""Documents, tokens and bytes, and with `--tokenizer` a model's tokens."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ccaudit_audit.engine import Subject
from ccaudit_audit.measures.model_tokens import model_tokens, tokenizer_of
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents

IN_ORDER_OF_CLEANING = (
    f"SELECT * FROM sizes ORDER BY list_position({list(VARIANT_TEXT)}, variant) NULLS FIRST"
)


@dataclass(frozen=True)
class Sizes:
    tokenizer: ResourceFile | None = None

    @classmethod
    def of(cls, subject: Subject) -> Self:
        return cls(tokenizer_of(subject))

    def names(self, *usual: str) -> list[str]:
        """These columns, and `model_tokens` if the run counts them."""
        return [*usual, "model_tokens"] if self.tokenizer else [*usual]

    def columns(self, documents: Documents) -> dict[str, Ints]:
        """A row for each document, to be summed."""
        ones = np.ones(len(documents), np.int64)
        usual = {"documents": ones, "tokens": documents.tokens.counts, "bytes": documents.sizes}
        return usual | {"model_tokens": model_tokens(documents, self.tokenizer)} if self.tokenizer else usual

    def by_variant(self, variants: Mapping[str, Documents]) -> pa.Table:
        rows = [
            {
                "variant": name,
                **{size: int(each.sum()) for size, each in self.columns(documents).items()},
                "empty_documents": sum(not text or text.isspace() for text in documents.text),
                "approximate_documents": int(documents.tokens.approximate.sum()),
            }
            for name, documents in variants.items()
        ]
        return pa.Table.from_pylist(rows)
