"""Choosing calls to review, and estimating from those reviews what holds for all calls."""
