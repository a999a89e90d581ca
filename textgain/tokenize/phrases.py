"""Which runs of words could be phrases. Whether they are is decided later, from the counts of a corpus."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from textgain.tokenize.normalize import SURROGATE
from textgain.tokenize.words import HAN, compiled, has_han

LONGEST_PHRASE = 4  # words

# These patterns are read by Python and by Arrow alike. A single line break ends no clause, as text is often wrapped.
CLAUSE_END = "|".join(
    [
        r"""[.,;:!?()\[\]{}<>|@/\t"“”«»…—–。，、．；：！？（）《》「」『』【】～~]+""",
        r"[-*=_]{2,}|[ \n][-*=+&'][ \n]|[ \n]#",  # dashes, rules, marks that stand alone, and hashtags
        r"\n[ \t\r]*\n",
        r"\n[A-Za-z-]+:",  # the name of a header line
        r"\b[0-9]+(?:[.,:][0-9]+)+",  # 1,000 is cut in two, and neither half belongs in a phrase
    ]
)
BLANK_AFTER_HAN = f"([{HAN}])[ \t\r\n\u3000]"  # which ends a clause too, in text that is not cut already
SPACES_AT_HAN = f" ?([{HAN}]) ?"


class Role(IntEnum):
    """Where a word may stand in a phrase."""

    INSIDE = 0  # a function word, or one that the tokenizer drops
    AMONG_CHINESE = 1  # an English function word: inside, but anywhere if it stands beside Chinese, as in a股
    FIRST = 2  # a negation or an intensifier, which may also stand inside
    ANYWHERE = 3


class PhraseWord(NamedTuple):
    spelling: str
    role: Role


def clauses(document: str | Sequence[str], is_spaced: bool) -> Sequence[Sequence[str]]:
    if isinstance(document, str):
        text = SURROGATE.sub("?", document)  # as in a batch
        return re.split(CLAUSE_END, text if is_spaced else compiled(BLANK_AFTER_HAN).sub(r"\1.", text), flags=re.ASCII)
    return [list(tokens) for is_end, tokens in groupby(document, _is_punctuation) if not is_end]


def candidates(words: Sequence[PhraseWord]) -> Iterator[str]:
    """The runs of one clause that could be phrases."""
    is_chinese = [False, *(has_han(word.spelling) for word in words), False]
    roles = [
        Role.ANYWHERE if word.role == Role.AMONG_CHINESE and (is_chinese[at] or is_chinese[at + 2]) else word.role
        for at, word in enumerate(words)
    ]
    for size in range(2, LONGEST_PHRASE + 1):
        for start in range(len(words) - size + 1):
            if roles[start] >= Role.FIRST and roles[start + size - 1] == Role.ANYWHERE:
                yield joined(" ".join(word.spelling for word in words[start : start + size]))


def joined(spaced: str) -> str:
    """A run of words as a term. Chinese is written without spaces."""
    return spaced if spaced.isascii() else compiled(SPACES_AT_HAN).sub(r"\1", spaced)


def _is_punctuation(token: str) -> bool:
    return not any(map(str.isalnum, token)) and bool(re.search(CLAUSE_END, token))
