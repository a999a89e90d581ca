"""The rule for what a word is, applied to normalised text.

Each function returns *spaced text*: the words with spaces between them, and every line break kept. So
one call can cut many pieces of text, one a line.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import regex

from textgain.tokenize.segmenters import PUNCTUATION, segment_han, segment_with_icu, space_chinese, space_with_icu

# Scripts without spaces, as ranges: the standard library's engine scans those three times faster.
HAN = "\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00016fe3\U00020000-\U0003ffff"
KANA = "\u3005\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\U0001aff0-\U0001b16f"
JAPANESE_MARK = "\U0001aff4"  # unassigned among the kana; see `with_japanese_marked`
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\ua9e0-\ua9ff\uaa60-\uaa7f"
HAN_RUN = rf"[{HAN}]++(?![{KANA}])"
# Taking in the punctuation between runs gives a few long matches in place of many short ones.
HAN_STRETCH = rf"((?<![{HAN}{KANA}]){HAN_RUN}(?:[\n{PUNCTUATION}]++{HAN_RUN})*+)"
ICU_RUN = rf"([{HAN}{KANA}]++|[[{SOUTHEAST_ASIAN}]&&[\p{{L}}\p{{M}}\p{{N}}]]++)"

RULE = r"{first}{inner}*+(?:'{first}{inner}*+)*+(?:(?<={letter})(?:\+\+|#)(?!{inner}|[+#]))?"
FIRST, INNER = r"[\p{L}\p{N}]", r"[\p{L}\p{M}\p{N}]"
EMOJI = r"[\p{Extended_Pictographic}--[©®]]\p{Emoji_Modifier}?|\p{Regional_Indicator}{2}"
KEPT_BLANKS = r"[\n\r\t\v]"  # the line break, and the three marks of `_around`
WORD = "|".join([KEPT_BLANKS, RULE.format(first=FIRST, inner=INNER, letter=r"[\p{L}\p{M}]"), EMOJI])
ASCII_WORD = re.compile(KEPT_BLANKS + "|" + RULE.format(first="[a-zA-Z0-9]", inner="[a-zA-Z0-9]", letter="[a-zA-Z]"))

# The ASCII characters that the rule can keep inside a word.
ASCII_IN_WORDS = "'+#"
UNSPACED = f"[{HAN}{KANA}{SOUTHEAST_ASIAN}]"


KANA_SYLLABLE = "[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]"
LEAST_KANA_SHARE = 0.2  # of kana among Han and kana. Chinese borrows the odd の, and Japanese headlines have few kana


@cache
def compiled(pattern: str) -> Any:
    """Compile a pattern on first use. Only Unicode properties need the slower engine."""
    return regex.compile(pattern, regex.V1) if r"\p{" in pattern else re.compile(pattern)


def space_words(text: str, han_words: frozenset[str] = frozenset()) -> str:
    """Put spaces between the words of a text. `han_words` join the Chinese dictionary."""
    if text.isascii() or not compiled(UNSPACED).search(text):
        return _space_plain(text)
    return _around(
        compiled(HAN_STRETCH).split(text), partial(segment_han, extra_words=han_words), _space_other_scripts, "\t"
    )


def _space_other_scripts(text: str) -> str:
    # concurrent=False: releasing the GIL at every match makes two threads four times slower.
    parts = compiled(ICU_RUN).split(text, concurrent=False)
    parts[1::2] = [run.replace(JAPANESE_MARK, "") for run in parts[1::2]]
    return _around(parts, segment_with_icu, _space_plain, "\v")


def _space_plain(text: str) -> str:
    return " ".join(ASCII_WORD.findall(text) if text.isascii() else compiled(WORD).findall(text, concurrent=False))


def _around(parts: list[str], segment: Callable[[list[str]], list[str]], space: Callable[[str], str], mark: str) -> str:
    """Cut the odd parts with a segmenter, and the text around them in one call, with a mark for each gap."""
    around = mark.join(parts[::2])
    if around.count(mark) > len(parts) // 2:  # the text holds the mark itself
        around = mark.join(part.replace(mark, " ") for part in parts[::2])
    parts[::2] = space(around).split(mark)
    if len(parts) > 1:
        parts[1::2] = segment(parts[1::2])
    return " ".join(parts)


# Runs that are normalised as they stand, and wholly for one segmenter. In Thai, a vowel below comes before a tone mark.
PLAIN_RUNS = {
    "^[\u4e00-\u9fff]+$": space_chinese,
    "^(?:[\u0e01-\u0e37\u0e40-\u0e47\u0e4c][\u0e38\u0e39]?[\u0e48-\u0e4b]*)+$": space_with_icu,
}


def space_han(text: str) -> str:
    """Keep only the unbroken stretches of Han characters."""
    return " ".join(compiled(rf"\n|[{HAN}]+").findall(text))


def is_han(word: str) -> bool:
    return not word.isascii() and compiled(f"[{HAN}]+").fullmatch(word) is not None


def has_han(text: str) -> bool:
    return not text.isascii() and compiled(f"[{HAN}]").search(text) is not None


class UserDictionary:
    """The user's words. Chinese ones join jieba's dictionary, which weighs them against their neighbours.

    Any other, such as A股, is matched first: the longest at the leftmost place.
    """

    def __init__(self, words: set[str]) -> None:
        self.words, self.han_words = words, frozenset(filter(is_han, words))
        sizes: dict[str, set[int]] = {}
        for word in words:
            sizes.setdefault(word[0], set()).add(len(word))
        self.sizes = {first: sorted(found, reverse=True) for first, found in sizes.items()}

    def space_words(self, text: str) -> str:
        if self.words == self.han_words and not compiled(f"[{KANA}]").search(text):
            return space_words(text, self.han_words)
        parts, done = [], 0
        for start in [at for at, character in enumerate(text) if character in self.sizes]:
            if start >= done and (word := self._word_at(text, start)):
                parts += [text[done:start], word]
                done = start + len(word)
        return _around([*parts, text[done:]], list, partial(space_words, han_words=self.han_words), "\r")

    def _word_at(self, text: str, start: int) -> str | None:
        # A股 must not match the end of NBA股.
        spaced = rf"[{INNER}--[{HAN}{KANA}{SOUTHEAST_ASIAN}]]"
        inside_word = compiled(f"(?<={spaced}){spaced}").match
        for size in self.sizes[text[start]]:
            word = text[start : start + size]
            if word in self.han_words and not compiled(f"[{HAN}]*+[{KANA}]").match(text, start):
                continue  # in Japanese, ICU has no dictionary to add it to
            if word in self.words and not inside_word(text, start) and not inside_word(text, start + len(word)):
                return word
        return None


def with_japanese_marked(text: str) -> str:
    """Mark the runs of Han in a Japanese document, which would otherwise be cut as Chinese.

    The rule for a word sees only a piece of a document, and takes a run of Han for Japanese if kana touch it. So a mark
    that counts as kana is put after every other run.
    """
    if text.isascii() or not (syllables := len(re.findall(KANA_SYLLABLE, text))):
        return text
    han = sum(map(len, compiled(f"[{HAN}]+").findall(text)))
    if syllables < LEAST_KANA_SHARE * (syllables + han):
        return text
    return compiled(f"[{HAN}]++(?![{KANA}])").sub(rf"\g<0>{JAPANESE_MARK}", text)


def stays_between_blanks(pattern: str) -> bool:
    """Whether a user's pattern is built only of parts that neither match a blank nor look past one."""
    escaped = r"\\[wdS!-/:-@\[-`{-~]|\\p\{[LMN][a-z]?\}|\\u(?!00)[0-9a-fA-F]{4}"
    listed = rf"\[(?!\^)(?:{escaped}|[^\0- \\\[\]])+\]"
    all_but = r"\[\^\\[sW](?:\\.|[^\\\[\]])*\]"
    structure = r"\(\?u\)|\(\?:|\((?![?*])|\{\d*,?\d*\}|\\b"
    return bool(re.fullmatch(rf"(?:{escaped}|{listed}|{all_but}|{structure}|[^\0- \\.^$\[({{])*+", pattern))
