"""Why customers call: the reasons found in the calls, and their report."""
