"""Why customers call, found from the sentence vectors of what they say they want."""
