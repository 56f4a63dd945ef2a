"""One file of figures for each section. See `audit.render.gallery`."""
