"""Learning the centre's speech from corrected lines."""
