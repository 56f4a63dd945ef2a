"""View 1: where the text comes from."""
