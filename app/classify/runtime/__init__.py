"""Scorers, which turn normalised text into probabilities, and the explanations of those."""
