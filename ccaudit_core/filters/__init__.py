"""What removes pages: C4's rules, the blocklist, and the name of every stage and reason."""
