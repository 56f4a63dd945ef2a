"""Turns results into pages, figures and files. Computes nothing."""
