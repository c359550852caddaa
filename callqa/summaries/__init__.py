"""What each call was about, and the customer's mood."""
