"""What a collection writes: the ledger, the tables for analyses, and the summaries."""
