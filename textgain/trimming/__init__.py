"""Scores to the kept terms."""

from textgain.trimming.trimmer import Trimmer

__all__ = ["Trimmer"]
