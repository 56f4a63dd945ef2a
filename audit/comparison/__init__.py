"""Sets two corpora, or two variants of one, side by side."""
