"""Word breaks for scripts that are written without spaces. Each library loads when its script is met.

A segmenter takes runs of its script, and returns each run with spaces between its words.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from textgain._utils.arrays import Ints

SPACE = ord(" ")
PUNCTUATION = ' ,.:;!?()"、。《》「」『』【】“”‘—'
# Some thousand words at a time stay in cache, which makes two threads twice as fast as one.
_SHORT_PART = re.compile(r".{1,30000}[^ \t\n]*", re.DOTALL)
_IS_PUNCTUATION = np.bincount([ord(mark) for mark in PUNCTUATION], minlength=0x4000) > 0


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    # By its bare name, a file of that name in the working folder would be taken first.
    return opencc.OpenCC(str(next(Path(opencc.__file__).parent.rglob("t2s.json"), "t2s"))).convert


@lru_cache(4)
def _cutter(extra_words: frozenset[str]) -> Callable[[str], list[str]]:
    import rjieba

    if not extra_words:
        return rjieba.cut
    jieba = rjieba.Jieba()
    for word in sorted(map(simplify, extra_words)):
        jieba.add_word(word, None, None)
    return jieba.cut


def simplify(text: str) -> str:
    """Traditional characters to Simplified, one for one."""
    return text if text.isascii() else _simplifier()(text)


def segment_han(runs: list[str], extra_words: frozenset[str]) -> list[str]:
    """A run may hold line breaks, which stay, and PUNCTUATION, which goes."""
    characters = _code_points("\t".join(runs))
    characters = np.where(_IS_PUNCTUATION.take(characters, mode="clip"), np.uint32(SPACE), characters)
    original = _text(characters)
    # The dictionary is in Simplified characters: cut that form, then put the user's characters back.
    simplified = simplify(original)
    spaced = " ".join([" ".join(_cutter(extra_words)(part)) for part in _SHORT_PART.findall(simplified)])
    if simplified != original:
        restored = _code_points(spaced).copy()
        restored[restored != SPACE] = characters[characters != SPACE]
        spaced = _text(restored)
    return spaced.split("\t")


def segment_with_icu(runs: list[str]) -> list[str]:
    from icu4py.breakers import WordBreaker

    return " ".join(WordBreaker("\n".join(runs), "en")).split("\n")


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def _text(code_points: Ints) -> str:
    return str(code_points.data, "utf-32-le")
