"""Document what is in a web corpus and what was thrown out of it."""
