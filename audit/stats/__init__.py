"""Intervals, disparities and log-odds: statistics that several measures share."""
