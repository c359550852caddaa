"""Finding the secrets that are made of words and letters."""
