"""Text to terms."""

from textgain.tokenize.tokenizer import Tokenizer, TokenizerLike, as_tokenizer

__all__ = ["Tokenizer", "TokenizerLike", "as_tokenizer"]
