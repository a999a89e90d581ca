"""A batch of texts to word ids, in bulk.

Text is cut at the ASCII bytes that can never be inside a word, and the tokenizer runs once for each
distinct piece that needs it. This only caches the tokenizer: the result equals `Tokenizer()(text)`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow.compute as pc

from textgain import arrays
from textgain.arrays import Ints, Sparse, Strings, sequences
from textgain.corpus.batch import as_text
from textgain.splitting import PADDING, SPACE, split
from textgain.tokenize import Tokenizer


@dataclass
class Pieces:
    """Documents as sequences of pieces, and pieces as sequences of words."""

    ids: Ints  # of every piece, in reading order
    offsets: Ints  # where each document starts among the ids
    spelling: Sparse  # pieces × words, with the entries in reading order
    words: Strings


def cut_words(documents: Sequence[Any], tokenizer: Tokenizer) -> Pieces:
    if tokenizer.token_pattern or tokenizer.splitter or not set(map(type, documents)) <= {str}:
        return _from_lists([tokenizer.cut(document) for document in documents])
    # Plain ASCII letters and digits are one word as they stand.
    return _cut(documents, tokenizer, tokenizer.space_words, plain_words=True)


def cut_characters(documents: Sequence[Any], tokenizer: Tokenizer, size: int) -> Pieces:
    texts = list(map(as_text, documents))
    return _cut(texts, tokenizer, lambda text: tokenizer.space_characters(text, size), plain_words=False)


def _cut(texts: Sequence[str], tokenizer: Tokenizer, space: Callable[[str], str], plain_words: bool) -> Pieces:
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    data = b" ".join([b"", *encoded, PADDING]).translate(_table(tokenizer.ascii_in_words, tokenizer.keep_case))
    pieces, ids, offsets = split(data, arrays.offsets_of(arrays.lengths_of(encoded) + 1))

    plain = arrays.to_numpy(pc.ascii_is_alnum(pieces)) & plain_words
    others = np.flatnonzero(~plain)
    words, word_ids, word_offsets = _spell(arrays.take(pieces, others), space)

    own_ids = arrays.find(pieces, words).copy()
    unlisted = np.flatnonzero(plain & (own_ids < 0))
    own_ids[unlisted] = np.arange(len(words), len(words) + len(unlisted))
    words = arrays.concatenate([words, arrays.take(pieces, unlisted)])
    lengths = np.ones(len(pieces), np.int64)
    lengths[others] = np.diff(word_offsets)
    spelling = np.repeat(own_ids, lengths)
    spelling[np.repeat(~plain, lengths)] = word_ids
    return Pieces(ids, offsets, sequences(spelling, arrays.offsets_of(lengths), len(words)), words)


def _spell(pieces: Strings, space: Callable[[str], str]) -> tuple[Strings, Ints, Ints]:
    """Run the tokenizer over all the pieces in one call, one piece a line."""
    data, offsets = arrays.string_parts(pieces)
    lines = np.insert(data, offsets[1:], ord("\n")).tobytes().replace(b"\xff", b"\0").decode(errors="replace")
    spaced = f"\n{space(lines)}".encode()
    line_starts = np.flatnonzero(np.frombuffer(spaced, np.uint8) == ord("\n"))
    return split(spaced.replace(b"\n", b" ") + PADDING, line_starts)


@lru_cache(16)
def _table(kept: str, keep_case: bool) -> bytes:
    table = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in kept else SPACE for byte in range(256))
    # `split` cannot tell NUL from the end of a piece, so it travels as 0xFF, which UTF-8 never uses.
    return b"\xff" + (table if keep_case else table.lower())[1:]


def _from_lists(lists: list[list[str]]) -> Pieces:
    flat = list(chain.from_iterable(lists))
    index = {word: position for position, word in enumerate(dict.fromkeys(flat))}
    ids = np.fromiter(map(index.__getitem__, flat), np.int32, len(flat))
    words, word_ids = arrays.encode(arrays.strings(list(index)))
    return Pieces(
        ids,
        arrays.offsets_of(arrays.lengths_of(lists)),
        sequences(word_ids, np.arange(len(index) + 1), len(words)),
        words,
    )
