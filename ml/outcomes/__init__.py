"""Which criteria go with survey scores and repeat calls."""
