"""Reviews that a manager asks for, and their progress."""
