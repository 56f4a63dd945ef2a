"""Files that we write: whole or absent, locked while in use, and cleared up after a kill."""
