"""A course as its author wrote it: settings, master notebooks and checks files."""
