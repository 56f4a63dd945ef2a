"""Lists the documents behind a number."""
