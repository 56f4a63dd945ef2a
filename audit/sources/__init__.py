"""Opens a corpus of any kind as batches with verdicts."""
