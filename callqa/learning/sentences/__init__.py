"""Training the sentence models from a centre's labels and reviews."""
