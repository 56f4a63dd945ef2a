"""The network: what may be contacted, how often, and the resources that we download."""
