"""What calls are filtered and grouped by, the centre's own fields among it."""
