"""Writes a copy of a corpus, or of a part of it."""
