"""The learned detectors of tags, and how they combine with phrases."""
