"""Runs of characters inside a word. Each has … where the word may go on: un…, …happ… and …ness.

Normalising turns that character into three full stops, so no word holds it, and no subword is taken for a word.
"""

from collections.abc import Iterator

from textgain.tokenize.words import HAN, KANA, compiled

MARK = "…"
EDGE = " "  # stands before and after a word, and counts as one of a run's characters
HANGUL = "\uac00-\ud7a3"
# The more a script says in one character, the shorter its runs. The first pattern that a word holds decides.
SIZES = {f"[{HAN}]": range(1, 3), f"[{HANGUL}{KANA}]": range(2, 4), "": range(3, 6)}


def subwords(word: str) -> Iterator[str]:
    sizes = next(sizes for script, sizes in SIZES.items() if compiled(script).search(word))
    for size in sizes:
        for run in character_runs(EDGE + word + EDGE, size):
            term = f"{MARK}{run}{MARK}".replace(MARK + EDGE, "").replace(EDGE + MARK, "")
            if is_subword(term):  # neither the whole word, nor an edge alone
                yield term


def character_runs(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def as_subword(typed: str) -> str | None:
    """The subword that a user means, who may type ... for …; or None."""
    term = compiled(r"^\.{3}|\.{3}$").sub(MARK, typed)
    return term if is_subword(term) else None


def is_subword(term: str) -> bool:
    return MARK in term and term != MARK
