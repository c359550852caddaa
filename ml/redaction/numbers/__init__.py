"""Finding numbers and dates, and deciding which of them are secret."""
