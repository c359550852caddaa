"""Discovering and naming the reasons for calling."""
