"""Defaults that the settings and the options share. The program reads them before any large library."""

RULES = "released"
SAMPLE = 100_000
SEED = 123
