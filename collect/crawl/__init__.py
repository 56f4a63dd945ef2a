"""Reads Common Crawl or a copy of it: listings, WET files, the index and single records."""
