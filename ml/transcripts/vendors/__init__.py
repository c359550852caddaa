"""The JSON of speech services that have a layout of their own."""
