"""A batch of texts to word ids, in bulk.

Text is cut at the ASCII bytes that can never be inside a word, and the tokenizer runs once for each
distinct piece that needs it. This only caches the tokenizer: the result equals `Tokenizer()(text)`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Bytes, Ints, Mask, Sparse, Strings, sequences
from textgain.corpus.batch import Texts, documents_of, strings_of
from textgain.counts.splitting import SPACE, Pieces, split
from textgain.tokenize import Tokenizer, japanese


@dataclass
class WordSequence:
    """Documents as runs of word ids."""

    ids: Ints  # of every word, in reading order
    offsets: Ints  # where each document starts among the ids
    words: Strings


def cut_words(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    if tokenizer.token_pattern or tokenizer.splitter or isinstance(documents, list):
        return _from_lists(list(map(tokenizer.cut, documents_of(documents))))
    return _cut(_with_japanese_marked(documents), tokenizer, tokenizer.space_words, with_plain=True)


def _with_japanese_marked(texts: Strings) -> Strings:
    data, offsets = arrays.string_parts(texts)
    data = data[offsets[0] :]
    if data.max(initial=0) < 0xE3:
        return texts
    # The first two bytes of kana are E3 81–83, or EF BD–BE at half width.
    first, second = data[:-1], data[1:]
    if not (
        (first == 0xE3) & (second >= 0x81) & (second <= 0x83) | (first == 0xEF) & (second - np.uint8(0xBD) < 2)
    ).any():
        return texts
    rows = np.flatnonzero(arrays.matches(texts, japanese.SYLLABLE))
    marked = arrays.strings(list(map(japanese.marked, arrays.take(texts, rows).to_pylist())))
    sources = np.arange(len(texts))
    sources[rows] = len(texts) + np.arange(len(rows))
    return arrays.take(arrays.concatenate([texts, marked]), sources)


def cut_characters(documents: Texts, tokenizer: Tokenizer, size: int) -> WordSequence:
    return _cut(strings_of(documents), tokenizer, lambda text: tokenizer.space_characters(text, size), with_plain=False)


def _cut(texts: Strings, tokenizer: Tokenizer, space: Callable[[str], str], with_plain: bool) -> WordSequence:
    spaced = pc.binary_join_element_wise(arrays.string(""), texts, arrays.string(" "))
    data, row_starts = arrays.string_parts(spaced)
    pieces = split(data, row_starts, partial(_blanked, tokenizer=tokenizer))
    spelling, words = _spelling(pieces.distinct, tokenizer, space, with_plain)
    return WordSequence(*_in_order(spelling, pieces), words)


def _spelling(
    pieces: Strings, tokenizer: Tokenizer, space: Callable[[str], str], with_plain: bool
) -> tuple[Sparse, Strings]:
    """The words of each piece, as pieces × words with the entries in reading order; and those words."""
    plain, plain_words = (
        _plain(pieces, tokenizer.keep_case) if with_plain else (np.zeros(len(pieces), bool), pieces[:0])
    )
    others = np.flatnonzero(~plain)
    others = others[np.argsort(~arrays.to_numpy(pc.string_is_ascii(arrays.take(pieces, others))), kind="stable")]
    spelled, spelled_ids, word_offsets = _spell(arrays.take(pieces, others), space)
    words, merged = arrays.encode(arrays.concatenate([spelled, plain_words]))
    ids_in_order = np.concatenate([merged.take(spelled_ids), merged[len(spelled) :]])
    spelling = sequences(
        ids_in_order, np.append(word_offsets, word_offsets[-1] + 1 + np.arange(len(plain_words))), len(words)
    )
    rows = np.empty(len(pieces), np.int32)  # each piece's row in the spelling
    rows[np.concatenate([others, np.flatnonzero(plain)])] = np.arange(len(pieces))
    return spelling[rows], words


def _in_order(spelling: Sparse, pieces: Pieces) -> tuple[Ints, Ints]:
    """The id of every word, and where each document starts among them.

    Nearly every piece is one word, which takes one look-up. Only the others are spelled out.
    """
    first_words = np.append(spelling.indices, np.int32(0))[spelling.indptr[:-1]]
    ids = arrays.look_up(np.where(np.diff(spelling.indptr) == 1, first_words, -1), pieces.ids)
    is_single = ids >= 0
    others = np.flatnonzero(~is_single)
    spelled = spelling[pieces.ids[others]]
    growth = spelled.indptr - np.arange(len(others) + 1)  # in words, by all the others before each
    is_spelled = np.zeros(len(ids) + growth[-1], bool)
    is_spelled[np.repeat(others - np.arange(len(others)), np.diff(spelled.indptr)) + np.arange(spelled.nnz)] = True
    in_order = np.empty(len(is_spelled), np.int32)
    in_order[is_spelled], in_order[~is_spelled] = spelled.indices, ids[is_single]
    return in_order, pieces.offsets + growth[np.searchsorted(others, pieces.offsets)]


def _plain(pieces: Strings, keep_case: bool) -> tuple[Mask, Strings]:
    """Which pieces are one word as they stand, but for their case; and those words."""
    plain = arrays.to_numpy(pc.ascii_is_alnum(pieces))
    data = arrays.string_parts(pieces)[0]
    if 20 * np.count_nonzero(data >> 5 == 0b110) < len(data):  # too few letters of two bytes to pay for a look
        return plain, arrays.take(pieces, np.flatnonzero(plain))
    plain = arrays.to_numpy(pc.match_substring_regex(pieces, _plain_pattern(keep_case)))
    words = arrays.take(pieces, np.flatnonzero(plain))
    return plain, words if keep_case else pc.utf8_lower(words)


@cache
def _plain_pattern(keep_case: bool) -> str:
    """Ask the tokenizer which letters, from Latin to Arabic, it only lowers. None of them composes with another."""
    letters = list(filter(str.isalnum, map(chr, range(0x800))))
    expected = letters if keep_case else pc.utf8_lower(arrays.strings(letters)).to_pylist()
    found = Tokenizer(keep_case=keep_case).space_words("\n".join(letters)).split("\n")
    same = (letter for letter, word, wanted in zip(letters, found, expected, strict=True) if word.strip() == wanted)
    return f"^[{''.join(same)}]+$"


def _spell(pieces: Strings, space: Callable[[str], str]) -> Pieces:
    """Run the tokenizer over all the pieces in one call, one piece a line."""
    data, offsets = arrays.string_parts(pieces)
    lines = np.insert(data, offsets[1:], ord("\n")).tobytes().replace(b"\xff", b"\0")
    # The pieces in ASCII, which come first, take the tokenizer's faster path if they go by themselves.
    cut = lines.rfind(b"\n", 0, int(np.append(np.frombuffer(lines, np.uint8) > 127, True).argmax())) + 1
    spaced = f"\n{space(lines[:cut].decode())} {space(lines[cut:].decode())}".encode()
    line_starts = np.flatnonzero(np.frombuffer(spaced, np.uint8) == ord("\n"))
    return split(np.frombuffer(spaced.replace(b"\n", b" "), np.uint8), line_starts)


def _blanked(data: Bytes, tokenizer: Tokenizer) -> Bytes:
    """With a space for every byte that cannot be in a word, and ASCII letters lowered unless case is kept."""
    pairs = data.view(np.uint16)  # `bytes.translate` would hold the GIL
    return arrays.look_up(_table(tokenizer.ascii_in_words, tokenizer.keep_case), pairs).view(np.uint8)


@lru_cache(16)
def _table(kept: str, keep_case: bool) -> Ints:
    table = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in kept else SPACE for byte in range(256))
    # `split` cannot tell NUL from the end of a piece, so it travels as 0xFF, which UTF-8 never uses.
    table = b"\xff" + (table if keep_case else table.lower())[1:]
    return np.frombuffer(np.arange(2**16, dtype=np.uint16).tobytes().translate(table), np.uint16)


def _from_lists(lists: list[list[str]]) -> WordSequence:
    flat = list(chain.from_iterable(lists))
    index = {word: position for position, word in enumerate(dict.fromkeys(flat))}
    ids = np.fromiter(map(index.__getitem__, flat), np.int32, len(flat))
    words, word_ids = arrays.encode(arrays.strings(list(index)))
    return WordSequence(word_ids.take(ids), arrays.offsets_of(arrays.lengths_of(lists)), words)
