"""Tuning Whisper on the lines that reviewers corrected."""
