"""The parts of the `redaction` benchmark."""
