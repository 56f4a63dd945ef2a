"""The study file: what it may hold, how it is read, and how a new one is started."""
