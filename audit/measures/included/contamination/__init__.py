"""The benchmarks that a corpus is searched for, and their index."""
