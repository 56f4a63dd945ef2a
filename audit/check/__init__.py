"""A release gate: tests conditions on a finished datasheet."""
