"""`ccaudit build`: C4-like variants of any corpus that we can read."""
