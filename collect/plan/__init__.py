"""What a run will read, and what that will cost."""
