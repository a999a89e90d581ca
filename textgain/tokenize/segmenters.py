"""Word breaks for scripts that are written without spaces. Each library loads when its script is met.

A segmenter takes runs of its script, and returns each run with spaces between its words.
"""

from functools import cache
from typing import Any

import numpy as np


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def simplify(text: str) -> str:
    """Traditional characters to Simplified, one for one."""
    return text if text.isascii() else str(_simplifier().convert(text))


def segment_han(runs: list[str]) -> list[str]:
    import rjieba

    original = "\n".join(runs)
    # The dictionary is in Simplified characters: cut that form, then put the user's characters back.
    simplified = simplify(original)
    spaced = " ".join(rjieba.cut(simplified))
    if simplified != original:
        characters = np.frombuffer(spaced.encode("utf-32-le"), "<u4").copy()
        characters[characters != ord(" ")] = np.frombuffer(original.encode("utf-32-le"), "<u4")
        spaced = characters.tobytes().decode("utf-32-le")
    return spaced.split("\n")


def segment_with_icu(runs: list[str]) -> list[str]:
    from icu4py.breakers import WordBreaker

    return " ".join(WordBreaker("\n".join(runs), "en")).split("\n")
