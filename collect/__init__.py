"""Makes corpora."""
