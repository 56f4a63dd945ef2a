"""C4's cleaning rules: as the paper states them, and as the code that made C4 ran them."""
