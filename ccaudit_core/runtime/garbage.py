"""Python's collector, for the processes that are ours alone."""

import gc


def collect_garbage_seldom() -> None:
    """By default it walks the libraries' objects over and over, for a twentieth of a datasheet's time."""
    gc.set_threshold(100_000, 2, 10)
