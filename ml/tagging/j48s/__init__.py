"""J48S, a decision tree that also splits on sequences of words."""
