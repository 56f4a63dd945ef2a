"""Measures of a collected corpus: its crawls, term groups, triage and trends."""
