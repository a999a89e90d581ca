"""Which runs of words could be phrases. Whether they are is decided later, from the counts of a corpus."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from textgain.tokenize.words import HAN, compiled

LONGEST_PHRASE = 4  # words

# These patterns are read by Python and by Arrow alike. A single line break ends no clause, as text is often wrapped.
CLAUSE_END = r"""[.,;:!?()\[\]{}<>|"“”«»…—–。，、．；：！？（）《》「」『』【】～~]+|--|\s-\s|\n[ \t\r]*\n"""
BLANK_AFTER_HAN = f"([{HAN}])[ \t\r\n\u3000]"  # which ends a clause too, in text that is not cut already
SPACES_AT_HAN = f" ?([{HAN}]) ?"


class Role(IntEnum):
    """Where a word may stand in a phrase."""

    INSIDE = 0  # a function word, or one that the tokenizer drops
    FIRST = 1  # a negation, which may also stand inside
    ANYWHERE = 2


class PhraseWord(NamedTuple):
    spelling: str
    role: Role


def clauses(document: str | Sequence[str], is_spaced: bool) -> list[str] | list[Sequence[str]]:
    if isinstance(document, str):
        return re.split(CLAUSE_END, document if is_spaced else compiled(BLANK_AFTER_HAN).sub(r"\1.", document))
    return [list(tokens) for is_end, tokens in groupby(document, _is_punctuation) if not is_end]


def candidates(words: Sequence[PhraseWord]) -> Iterator[str]:
    """Those of one clause."""
    for size in range(2, LONGEST_PHRASE + 1):
        for start in range(len(words) - size + 1):
            run = words[start : start + size]
            if run[0].role >= Role.FIRST and run[-1].role == Role.ANYWHERE:
                yield joined(" ".join(word.spelling for word in run))


def joined(spaced: str) -> str:
    """Chinese is written without spaces."""
    return spaced if spaced.isascii() else compiled(SPACES_AT_HAN).sub(r"\1", spaced)


def _is_punctuation(token: str) -> bool:
    return not any(map(str.isalnum, token)) and bool(re.search(CLAUSE_END, token))
