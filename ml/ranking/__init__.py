"""The ranker, which says how likely a call is to be worth hearing."""
