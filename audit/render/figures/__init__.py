"""One file of figures for each section. See `ccaudit_audit.render.gallery`."""
