"""Turning speech into words, with Whisper on this machine or on a server."""
