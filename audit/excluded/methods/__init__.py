"""What several measures of the excluded view, and comparisons of two corpora, have in common."""
