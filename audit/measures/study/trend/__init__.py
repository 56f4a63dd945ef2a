"""From the trend track's counts to yearly rates, and lines through them."""
