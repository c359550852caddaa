"""A small network that finds the secrets that the rules leave. `fixtures/redaction` trains it."""
