"""The reader: a language model that reads each call once, and the small heads on top of it."""
