"""The hand check: a blind sample for people to label, and what their labels show."""
