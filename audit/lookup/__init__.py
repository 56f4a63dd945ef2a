"""Asks the Internet Archive and DNS about a sample of a corpus, and keeps the answers for datasheets."""
