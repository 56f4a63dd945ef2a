"""A made-up crawl in Common Crawl's layout, on which the real pipeline runs with no network."""
