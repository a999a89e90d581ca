"""Counts to scores."""
