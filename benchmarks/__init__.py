"""Times ccaudit beside its peers. See docs/performance.md."""
