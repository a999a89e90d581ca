"""The rule for what a word is, applied to normalised text.

Each function returns *spaced text*: the words with spaces between them, and every line break kept. So
one call can cut many pieces of text, one a line.
"""

import re
from functools import cache
from typing import Any

import regex

from textgain.tokenize.segmenters import PUNCTUATION, segment_han, segment_with_icu

HAN = r"[\p{Han}&&[\p{L}\p{N}]]"
KANA = r"[[\p{Hiragana}\p{Katakana}ー]&&\p{L}]"
SOUTHEAST_ASIAN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPACED = rf"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー{SOUTHEAST_ASIAN}]"
MAYBE_UNSPACED = re.compile("[\u0e00-\u19ff\u2e80-\U0001efff\U0001f200\U00020000-\U0003ffff]")  # a quick, wider test
# The explicit ranges repeat the properties; they settle common letters in one test.
FIRST = rf"[a-zа-я[[\p{{L}}\p{{N}}]--{UNSPACED}]]"
INNER = rf"[a-zа-я[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]]"
RULE = r"{first}{inner}*+(?:'{first}{inner}*+)*+(?:(?<={letter})(?:\+\+|#)(?!{inner}|[+#]))?"
WORD = RULE.format(first=FIRST, inner=INNER, letter=r"[\p{L}\p{M}]")
# The same rule for ASCII, where the standard library's engine is three times faster.
ASCII_WORD = re.compile(r"[\n\r]|" + RULE.format(first="[a-zA-Z0-9]", inner="[a-zA-Z0-9]", letter="[a-zA-Z]"))
EMOJI = r"[\p{Extended_Pictographic}--[©®]]\p{Emoji_Modifier}?|\p{Regional_Indicator}{2}"
# \r marks the place of a word from the user's dictionary.
PLAIN_WORD = rf"[\n\r]|{WORD}|{EMOJI}"
HAN_RUN = rf"[一-鿿{HAN}]++(?!{KANA})"
# Taking in the punctuation between runs gives a few long matches in place of many short ones.
HAN_STRETCH = rf"{HAN_RUN}(?:[\n{PUNCTUATION}]++{HAN_RUN})*+"
ICU_RUN = rf"[{HAN}{KANA}]++|[{SOUTHEAST_ASIAN}&&[\p{{L}}\p{{M}}\p{{N}}]]++"

# The ASCII characters that the rule can keep inside a word, or that normalising deletes from one.
ASCII_IN_WORDS = "'+#\0"


@cache
def compiled(pattern: str) -> Any:
    return regex.compile(pattern, regex.V1)


# concurrent=False throughout: releasing the GIL at every match makes two threads four times slower.
def space_words(text: str) -> str:
    if text.isascii():
        return " ".join(ASCII_WORD.findall(text))
    if not MAYBE_UNSPACED.search(text):
        return " ".join(compiled(PLAIN_WORD).findall(text, concurrent=False))
    parts = compiled(f"({HAN_STRETCH})|({PLAIN_WORD})|({ICU_RUN})").split(text, concurrent=False)
    words = parts[2::4]
    for runs, segment in ((parts[1::4], segment_han), (parts[3::4], segment_with_icu)):
        if present := list(filter(None, runs)):
            cut = iter(segment(present))
            words = [next(cut) if run else word for run, word in zip(runs, words, strict=True)]
    return " ".join(words)


def space_characters(text: str, size: int) -> str:
    """Every run of `size` Han characters, overlapping."""
    return " ".join(compiled(rf"\n|[一-鿿{HAN}]{{{size}}}").findall(text, overlapped=True, concurrent=False))


def is_han(word: str) -> bool:
    return not word.isascii() and compiled(f"{HAN}+").fullmatch(word) is not None


class UserDictionary:
    """Words that stay whole. They are matched first, the longest at the leftmost place."""

    def __init__(self, words: set[str]) -> None:
        self.words = words
        sizes: dict[str, set[int]] = {}
        for word in words:
            sizes.setdefault(word[0], set()).add(len(word))
        self.sizes = {first: sorted(found, reverse=True) for first, found in sizes.items()}

    def space_words(self, text: str) -> str:
        between, matched, done = [], [], 0
        for start in [at for at, character in enumerate(text) if character in self.sizes]:
            if start >= done and (word := self._word_at(text, start)):
                between.append(text[done:start])
                matched.append(word)
                done = start + len(word)
        between.append(text[done:])
        spaced = space_words("\r".join(part.replace("\r", " ") for part in between)).split("\r")
        return " ".join(f"{part} {word}" for part, word in zip(spaced, [*matched, ""], strict=True))

    def _word_at(self, text: str, start: int) -> str | None:
        # A股 must not match the end of NBA股.
        inside_word = compiled(f"(?<={FIRST}{INNER}*){INNER}").match
        for size in self.sizes[text[start]]:
            word = text[start : start + size]
            if word in self.words and not inside_word(text, start) and not inside_word(text, start + len(word)):
                return word
        return None
