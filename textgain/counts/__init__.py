"""Batches to the document-term matrix, and that to the counts that every score is a function of."""

from textgain.counts.term_counts import TermCounts

__all__ = ["TermCounts"]
