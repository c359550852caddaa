"""A call's summary and mood, from its lines and its reading."""
