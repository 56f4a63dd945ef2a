"""View 3: what was excluded."""
