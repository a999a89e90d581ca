"""Text to terms."""

from textgain.tokenize.tokenizer import Tokenizer, as_tokenizer

__all__ = ["Tokenizer", "as_tokenizer"]
