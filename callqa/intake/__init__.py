"""Taking in files, sources and tables, and pairing them into calls."""
