"""Telling a call's voices apart, and which of them is the agent's."""
