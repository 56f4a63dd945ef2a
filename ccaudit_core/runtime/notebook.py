"""How what the API returns is shown in a notebook. Corpus text stays text."""

import html
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 60


def notebook_html(text: str, tables: Mapping[str, "pd.DataFrame"]) -> str:
    """Plain text, then each table that has rows under its caption."""
    parts = [f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'] if text else []
    for caption, table in tables.items():
        if not table.empty:
            cells = table.to_html(index=False, max_rows=SHOWN_ROWS, na_rep="", border=0)
            parts.append(f"<p><b>{html.escape(caption)}</b></p>{cells}")
    # Without these classes, Jupyter would set whatever stands between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
