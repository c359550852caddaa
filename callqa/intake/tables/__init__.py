"""Importing call records, past scores and people from tables."""
