"""Documents, tokens and bytes, by variant."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ccaudit_audit.measures.model_tokens import model_token_column
from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.text.arrays import Ints
from ccaudit_core.text.documents import Documents


def size_columns(documents: Documents, tokenizer: ResourceFile | None = None) -> dict[str, Ints]:
    """A row for each document, to be summed. `model_tokens` is there only with a tokenizer."""
    return {
        "documents": np.ones(len(documents), np.int64),
        "tokens": documents.tokens.counts,
        "bytes": documents.sizes,
        **model_token_column(documents, tokenizer),
    }


def sizes_of(variants: Mapping[str, Documents], tokenizer: ResourceFile | None = None) -> pa.Table:
    rows = [
        {
            "variant": name,
            **{size: int(each.sum()) for size, each in size_columns(documents, tokenizer).items()},
            "empty_documents": sum(not text or text.isspace() for text in documents.text),
            "approximate_documents": int(documents.tokens.approximate.sum()),
        }
        for name, documents in variants.items()
    ]
    return pa.Table.from_pylist(rows)


IN_ORDER_OF_CLEANING = (
    f"SELECT * FROM sizes ORDER BY list_position({list(VARIANT_TEXT)}, variant) NULLS FIRST"
)
