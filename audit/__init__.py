"""Documents corpora."""
