"""Gopher's and FineWeb's quality rules, with DataTrove's verdicts and the value behind each."""
