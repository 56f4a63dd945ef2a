"""The terms, lexicons and gaps of sentiment co-occurrence."""
