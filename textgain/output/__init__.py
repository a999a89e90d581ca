"""Exports, plots, explanations in prose, and the parts of the report page."""
