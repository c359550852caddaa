"""What comes to supervisors by itself: the weekly digest and saved searches."""
