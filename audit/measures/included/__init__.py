"""View 2: what the text says."""
