"""Scores on arrays of probabilities."""
