"""Where a term stands in a document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from textgain.tokenize import Tokenizer

CONTEXT = 70  # characters on each side; Chinese gets half, as it is twice as wide
SPACED_LETTER = r"[^\W_\u0e00-\u17ff\u3040-\u9fff]"


class PassageFinder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.clean = tokenizer.clean
        self.terms_of = replace(tokenizer, strip=(), drop_lines=())

    def find(self, term: str, text: str) -> tuple[str, str, str]:
        """The text before the term, the term as it is written there, and the text after it."""
        text = self.clean(text)
        for start, end in self._guesses(term, text):
            width = CONTEXT // 2 if text[start] >= "\u3040" else CONTEXT
            before, after = text[max(start - width, 0) : start], text[end : end + width]
            # A few characters around let the tokenizer confirm that these letters are this term here.
            if term in self.terms_of(before[-8:] + text[start:end] + after[:8]):
                before, after = "…" * (start > width) + before, after + "…" * (end + width < len(text))
                return _spaced(before).lstrip(), _spaced(text[start:end]), _spaced(after).rstrip()
        return _spaced(text[: 2 * CONTEXT]), "", ""

    def _guesses(self, term: str, text: str) -> Iterator[tuple[int, int]]:
        """The term's own letters first. Failing that, every short stretch: a stem may be spelled otherwise."""
        words = (re.escape(word) + (f"{SPACED_LETTER}*" if self.terms_of.stem else "") for word in term.split())
        for found in re.finditer(r"[\W_]*".join(words), text, re.IGNORECASE):
            if not _inside_word(text, found.start()) and not _inside_word(text, found.end()):
                yield found.span()
        spans = [found.span() for found in re.finditer(r"[^\s，。]{1,30}", text)]
        for (start, _), (_, end) in zip(spans, spans[term.count(" ") :], strict=False):
            if term in self.terms_of(text[start:end]):
                yield start, end


def _inside_word(text: str, at: int) -> bool:
    return at > 0 and re.fullmatch(f"{SPACED_LETTER}{{2}}", text[at - 1 : at + 1]) is not None


def _spaced(text: str) -> str:
    return re.sub(r"\s+", " ", text)
