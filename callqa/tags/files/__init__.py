"""Importing and exporting labelled sentences."""
