"""What is settled before a run: its crawls, the files it reads, where it keeps its work and the cost."""
