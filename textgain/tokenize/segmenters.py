"""Word breaks for scripts that are written without spaces. Each library loads when its script is met.

A segmenter takes runs of its script, and returns each run with spaces between its words.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from textgain._utils.arrays import Ints
from textgain._utils.parallel import thread_map

SPACE = ord(" ")
PUNCTUATION = ' ,.:;!?()"、。《》「」『』【】“”‘—'
# Some thousand words at a time stay in cache, and hold the GIL so briefly that a second thread can work.
_SHORT_PART = re.compile(r".{1,12000}[^ \t\n]*", re.DOTALL)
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
    return space_chinese(_text(characters), extra_words).split("\t")


def space_chinese(text: str, extra_words: frozenset[str] = frozenset()) -> str:
    """Put spaces between the words of a text that holds only Han and white space."""
    return " ".join(thread_map(partial(_space_part, cut=_cutter(extra_words)), _SHORT_PART.findall(text)))


def _space_part(original: str, cut: Callable[[str], list[str]]) -> str:
    """The dictionary is in Simplified characters: cut that form, then put the user's characters back."""
    simplified = simplify(original)
    spaced = " ".join(cut(simplified))
    if simplified == original:
        return spaced
    characters, restored = _code_points(original), _code_points(spaced).copy()
    restored[restored != SPACE] = characters[characters != SPACE]
    return _text(restored)


def segment_with_icu(runs: list[str]) -> list[str]:
    return space_with_icu("\n".join(runs)).split("\n")


def space_with_icu(text: str) -> str:
    from icu4py.breakers import WordBreaker

    return " ".join(WordBreaker(text, "en"))


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def _text(code_points: Ints) -> str:
    return str(code_points.data, "utf-32-le")
