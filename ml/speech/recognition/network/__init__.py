"""Whisper's network in torch, arranged to be quick on a processor."""
