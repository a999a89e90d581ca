"""Where a term stands in a document."""

import re
from collections.abc import Iterator
from dataclasses import replace

from textgain.tokenize import Tokenizer
from textgain.tokenize.subwords import MARK, is_subword
from textgain.tokenize.words import HAN, compiled

CONTEXT = 70  # characters on each side; Chinese gets half, as it is twice as wide
SPACED_LETTER = r"[^\W_\u0e00-\u17ff\u3040-\u9fff]"


class FoldedCharacters(dict[int, str]):
    """A table for `str.translate` that normalises a text, and leaves each character in its place."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._normalize = tokenizer.normalize

    def __missing__(self, code: int) -> str:
        folded = self._normalize(chr(code))
        self[code] = folded if len(folded) == 1 else chr(code)
        return self[code]


class PassageFinder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.clean = tokenizer.clean
        self.terms_of = replace(tokenizer, strip=(), drop_lines=())
        self._folded = FoldedCharacters(tokenizer)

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
        """The term's own letters first, then their other forms. Failing that, every short stretch."""
        pattern = self._pattern(term)
        yield from _whole_words(pattern, text)
        if not text.isascii():
            yield from _whole_words(pattern, text.translate(self._folded))
        spans = [found.span() for found in re.finditer(r"[^\s，。]{1,30}", text)]
        for (start, _), (_, end) in zip(spans, spans[term.count(" ") :], strict=False):
            if term in self.terms_of(text[start:end]):
                yield self._narrowed(term, text, start, end)

    def _pattern(self, term: str) -> re.Pattern[str]:
        if is_subword(term):  # the whole word that holds it
            return re.compile(re.escape(term).replace(MARK, f"{SPACED_LETTER}{{0,40}}"), re.IGNORECASE)
        # A Chinese phrase does not show where its words meet, and the text may have a space there.
        is_joined = self.terms_of.phrases and not term.isascii()
        pieces = compiled(f"[{HAN}]|[^ {HAN}]+").findall(term) if is_joined else term.split()
        return re.compile(r"[\W_]*".join(map(self._spellings, pieces)), re.IGNORECASE)

    def _spellings(self, word: str) -> str:
        if not self.terms_of.stem or not re.match(SPACED_LETTER, word[-1]):
            return re.escape(word)
        return re.sub("(?<=.)i$", "[iy]", re.escape(word)) + f"{SPACED_LETTER}*"

    def _narrowed(self, term: str, text: str, start: int, end: int) -> tuple[int, int]:
        """The least of a stretch that still gives the term."""
        edges = [at for at in range(start + 1, end) if not _inside_word(text, at)]
        start = next((at for at in reversed(edges) if term in self.terms_of(text[at:end])), start)
        return start, next((at for at in edges if at > start and term in self.terms_of(text[start:at])), end)


def _whole_words(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    for found in pattern.finditer(text):
        if not _inside_word(text, found.start()) and not _inside_word(text, found.end()):
            yield found.span()


def _inside_word(text: str, at: int) -> bool:
    return at > 0 and re.fullmatch(f"{SPACED_LETTER}{{2}}", text[at - 1 : at + 1]) is not None


def _spaced(text: str) -> str:
    return re.sub(r"\s+", " ", text)
