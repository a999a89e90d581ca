"""The stored result of a selection, and applying it to new text."""

from textgain.vocabulary.vocabulary import Vocabulary

__all__ = ["Vocabulary"]
