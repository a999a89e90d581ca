"""Searches for a good set of features, for terms and columns alike."""
