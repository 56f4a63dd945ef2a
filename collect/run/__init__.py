"""Drives a collection: its years, side by side, through the stages."""
