"""Reads corpora and the files that users bring, in the forms in which people really save them."""
