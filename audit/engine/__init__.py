"""The single pass: what a measure is, what it is shown, and how its partial results become results."""
