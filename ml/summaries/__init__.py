"""A call's summary and mood, from its lines and its reading."""

from ml.summaries.reason import reason_lines

__all__ = ["reason_lines"]
