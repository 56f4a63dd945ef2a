"""The study file and the demo's made-up material."""
