"""Whether a call worked for the customer: survey scores and repeat calls."""
