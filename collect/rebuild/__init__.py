"""`ccaudit rebuild`: a study's corpus again, from pointers into the crawl."""
