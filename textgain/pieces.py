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
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textgain import arrays
from textgain.arrays import Ints, Sparse, Strings
from textgain.tokenize import Tokenizer

SPACE = ord(" ")


@dataclass
class Pieces:
    """Documents as sequences of pieces, and pieces as sequences of words."""

    documents: Sparse  # documents × pieces, with the entries in reading order
    spelling: Sparse  # pieces × words, likewise
    words: Strings


def sequences(ids: Ints, offsets: Ints, width: int) -> Sparse:
    """Rows of ids as a sparse matrix that keeps their order and their repeats."""
    index = np.int32 if len(ids) < 2**31 else np.int64
    parts = np.ones(len(ids), np.int32), ids.astype(index, copy=False), offsets.astype(index, copy=False)
    return sparse.csr_array(parts, shape=(len(offsets) - 1, width))


def cut_words(documents: Sequence[Any], tokenizer: Tokenizer) -> Pieces:
    if tokenizer.token_pattern or tokenizer.splitter or not set(map(type, documents)) <= {str}:
        return _from_lists([tokenizer.cut(document) for document in documents])
    # Plain ASCII letters and digits are one word as they stand.
    return _cut(documents, tokenizer, tokenizer.space_words, plain_words=True)


def cut_characters(documents: Sequence[Any], tokenizer: Tokenizer, size: int) -> Pieces:
    texts = [document if isinstance(document, str) else " ".join(document) for document in documents]
    return _cut(texts, tokenizer, lambda text: tokenizer.space_characters(text, size), plain_words=False)


def _cut(texts: Sequence[str], tokenizer: Tokenizer, space: Callable[[str], str], plain_words: bool) -> Pieces:
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    data = b" ".join([b"", *encoded, b""]).translate(_table(tokenizer.ascii_in_words, tokenizer.keep_case))
    documents, pieces = _split(data, arrays.offsets_of(arrays.lengths_of(encoded) + 1))

    is_plain = arrays.to_numpy(pc.ascii_is_alnum(_trim(pieces))) & plain_words
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    lines = b"\n".join(arrays.string_parts(arrays.take(pieces, others))[0].tobytes().split())
    spaced = f"\n{space(lines.decode(errors='replace'))}\n".encode() if len(others) else b"\n"
    line_starts = np.flatnonzero(np.frombuffer(spaced, np.uint8) == ord("\n"))
    spelled, new_words = _split(spaced.replace(b"\n", b" "), line_starts)

    words, ids = arrays.encode(_trim(pa.concat_arrays([arrays.take(pieces, plain), new_words])))
    spelling = sequences(
        np.concatenate([ids[: len(plain)], ids[len(plain) :][spelled.indices]]),
        np.concatenate([np.arange(len(plain)), len(plain) + spelled.indptr]),
        len(words),
    )
    return Pieces(documents, spelling[np.argsort(~is_plain, kind="stable").argsort()], words)


def _split(data: bytes, row_starts: Ints) -> tuple[Sparse, Strings]:
    """Cut at spaces, into rows × distinct pieces. Each row of `data` starts with a space.

    A piece keeps the spaces after it, so that the pieces tile the data and nothing is copied.
    """
    filled = np.frombuffer(data, np.uint8) != SPACE
    starts = np.empty(len(data) + 1, bool)
    starts[0], starts[-1] = False, True
    np.greater(filled[1:], filled[:-1], out=starts[1:-1])
    offsets = np.flatnonzero(starts)
    pieces, ids = arrays.encode(arrays.strings_at(data, offsets))
    return sequences(ids, np.searchsorted(offsets, row_starts), len(pieces)), pieces


def _trim(pieces: Strings) -> Strings:
    return pc.ascii_rtrim_whitespace(pieces)


@lru_cache(16)
def _table(kept: str, keep_case: bool) -> bytes:
    table = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in kept else SPACE for byte in range(256))
    return table if keep_case else table.lower()


def _from_lists(lists: list[list[str]]) -> Pieces:
    flat = list(chain.from_iterable(lists))
    index = {word: position for position, word in enumerate(dict.fromkeys(flat))}
    ids = np.fromiter(map(index.__getitem__, flat), np.int32, len(flat))
    words, word_ids = arrays.encode(arrays.strings(list(index)))
    return Pieces(
        sequences(ids, arrays.offsets_of(arrays.lengths_of(lists)), len(index)),
        sequences(word_ids, np.arange(len(index) + 1), len(words)),
        words,
    )
