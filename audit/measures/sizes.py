"""Documents, tokens and bytes, by variant."""

from collections.abc import Mapping

import pyarrow as pa

from ccaudit_core.ledger.schema import VARIANT_TEXT
from ccaudit_core.text.documents import Documents


def sizes_of(variants: Mapping[str, Documents]) -> pa.Table:
    return pa.Table.from_pylist(
        [
            {
                "variant": name,
                "documents": len(documents),
                "tokens": int(documents.tokens.counts.sum()),
                "bytes": int(documents.sizes.sum()),
                "empty_documents": sum(not text or text.isspace() for text in documents.text),
                "approximate_documents": int(documents.tokens.approximate.sum()),
            }
            for name, documents in variants.items()
        ]
    )


IN_ORDER_OF_CLEANING = (
    f"SELECT * FROM sizes ORDER BY list_position({list(VARIANT_TEXT)}, variant) NULLS FIRST"
)
