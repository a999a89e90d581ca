"""A batch of texts to word ids, in bulk. This only caches the tokenizer: the result equals `Tokenizer()(text)`.

Take the texts "Salt, salt!" and "'Salt'd' 咸盐".

1. ASCII bytes that can never be inside a word become spaces, and capitals are lowered. What stands between spaces is a
   *piece*: salt, salt; 'salt'd', 咸盐.
2. Each distinct piece is spelled once, as words. A *plain* piece such as salt is its own word. The others go through
   the tokenizer, all in one call: salt'd; 咸 and 盐, or whatever the dictionary says.
3. Every piece is replaced by the ids of its words.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Bytes, Csr, Ints, Mask, Strings, sequences
from textgain.corpus.batch import Texts, documents_of, strings_of
from textgain.counts.splitting import SPACE, Pieces, split
from textgain.tokenize import Tokenizer
from textgain.tokenize.words import KANA_SYLLABLE, with_japanese_marked

LINE_BREAK = ord("\n")
NUL_STAND_IN = b"\xff"  # `split` cannot tell NUL from the end of a piece, and UTF-8 never uses this byte

Spacer = Callable[[str], str]  # puts spaces between the words of a text, and keeps its line breaks


class WordSequence(NamedTuple):
    """Documents as runs of word ids."""

    ids: Ints  # of every word, in reading order
    offsets: Ints  # where each document starts among the ids
    words: Strings


class PlainPieces(NamedTuple):
    is_plain: Mask  # for each piece
    words: Strings  # of those that are


class Spelling(NamedTuple):
    rows: Csr  # pieces × words, with each piece's entries in reading order
    words: Strings


def cut_words(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    if tokenizer.has_own_rule or isinstance(documents, list):
        return _from_lists(list(map(tokenizer.cut, documents_of(documents))))
    pieces = pieces_of(_marked_if_japanese(documents), tokenizer)
    plain = _plain(pieces.distinct, tokenizer.keep_case)
    return _in_order(pieces, _spelling(pieces.distinct, plain, tokenizer.space_words))


def cut_han(documents: Texts, tokenizer: Tokenizer) -> WordSequence:
    """The documents as their unbroken stretches of Han characters."""
    pieces = pieces_of(strings_of(documents), tokenizer)
    none_plain = PlainPieces(np.zeros(len(pieces.distinct), bool), arrays.strings([]))
    return _in_order(pieces, _spelling(pieces.distinct, none_plain, tokenizer.space_han))


def pieces_of(texts: Strings, tokenizer: Tokenizer) -> Pieces:
    each_after_a_space = pc.binary_join_element_wise(arrays.string(""), texts, arrays.string(" "))
    table = _blanking_table(tokenizer.ascii_in_words, tokenizer.keep_case)

    def blanked(block: Bytes) -> Bytes:  # two bytes at a time; `bytes.translate` would hold the GIL
        return arrays.look_up(table, block.view(np.uint16)).view(np.uint8)

    return split(*arrays.string_parts(each_after_a_space), blanked)


@lru_cache(16)
def _blanking_table(kept: str, keep_case: bool) -> Ints:
    """For every pair of bytes, the pair as step 1 leaves it."""
    single = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in kept else SPACE for byte in range(256))
    single = NUL_STAND_IN + (single if keep_case else single.lower())[1:]
    return np.frombuffer(np.arange(2**16, dtype=np.uint16).tobytes().translate(single), np.uint16)


def _plain(pieces: Strings, keep_case: bool) -> PlainPieces:
    data, _ = arrays.string_parts(pieces)
    two_byte_letters = np.count_nonzero(data >> 5 == 0b110)
    if 20 * two_byte_letters < len(data):  # too few to pay for a look beyond ASCII
        is_plain = arrays.to_numpy(pc.ascii_is_alnum(pieces))
        return PlainPieces(is_plain, arrays.take(pieces, np.flatnonzero(is_plain)))
    is_plain = arrays.matches(pieces, _plain_pattern(keep_case))
    words = arrays.take(pieces, np.flatnonzero(is_plain))
    return PlainPieces(is_plain, words if keep_case else pc.utf8_lower(words))


@cache
def _plain_pattern(keep_case: bool) -> str:
    """Ask the tokenizer which letters, from Latin to Arabic, it only lowers. None of them composes with another."""
    letters = list(filter(str.isalnum, map(chr, range(0x800))))
    expected = letters if keep_case else arrays.to_list(pc.utf8_lower(arrays.strings(letters)))
    found = Tokenizer(keep_case=keep_case).space_words("\n".join(letters)).split("\n")
    same = (letter for letter, word, wanted in zip(letters, found, expected, strict=True) if word.strip() == wanted)
    return f"^[{''.join(same)}]+$"


def _spelling(pieces: Strings, plain: PlainPieces, space: Spacer) -> Spelling:
    others = np.flatnonzero(~plain.is_plain)
    is_ascii = arrays.to_numpy(pc.string_is_ascii(arrays.take(pieces, others)))
    # Those in ASCII take the tokenizer's faster path if they go by themselves.
    groups = others[is_ascii], others[~is_ascii]
    spaced = "".join(space(_as_lines(arrays.take(pieces, group))) + " " for group in groups)
    tokenized = _split_lines(spaced)

    words, merged = arrays.encode(arrays.concatenate([tokenized.distinct, plain.words]))
    ids = np.concatenate([merged.take(tokenized.ids), merged[len(tokenized.distinct) :]])
    offsets = np.append(tokenized.offsets, len(tokenized.ids) + np.arange(1, len(plain.words) + 1))
    row_of_piece = np.empty(len(pieces), np.int32)
    row_of_piece[np.concatenate([*groups, np.flatnonzero(plain.is_plain)])] = np.arange(len(pieces))
    return Spelling(sequences(ids, offsets, len(words))[row_of_piece], words)


def _as_lines(pieces: Strings) -> str:
    data, _ = arrays.string_parts(pc.binary_join_element_wise(pieces, arrays.string(""), arrays.string("\n")))
    return data.tobytes().replace(NUL_STAND_IN, b"\0").decode()


def _split_lines(spaced: str) -> Pieces:
    """The words of each line that a line break ends."""
    data = f"\n{spaced}".encode()
    line_starts = np.flatnonzero(np.frombuffer(data, np.uint8) == LINE_BREAK)
    return split(np.frombuffer(data.replace(b"\n", b" "), np.uint8), line_starts)


def _in_order(pieces: Pieces, spelling: Spelling) -> WordSequence:
    """Replace each piece by its words. Nearly every piece is one word, which takes one look-up."""
    rows = spelling.rows
    first_words = np.append(rows.indices, np.int32(0))[rows.indptr[:-1]]
    ids = arrays.look_up(np.where(np.diff(rows.indptr) == 1, first_words, -1), pieces.ids)
    is_single = ids >= 0
    others = np.flatnonzero(~is_single)
    spelled = rows[pieces.ids[others]]

    singles_before = others - np.arange(len(others))
    is_spelled = np.zeros(len(ids) - len(others) + spelled.nnz, bool)
    is_spelled[np.repeat(singles_before, np.diff(spelled.indptr)) + np.arange(spelled.nnz)] = True
    in_order = np.empty(len(is_spelled), np.int32)
    in_order[is_spelled], in_order[~is_spelled] = spelled.indices, ids[is_single]

    others_before = np.searchsorted(others, pieces.offsets)  # each document
    return WordSequence(in_order, pieces.offsets - others_before + spelled.indptr[others_before], spelling.words)


def _marked_if_japanese(texts: Strings) -> Strings:
    if not _may_hold_kana(texts):
        return texts
    rows = np.flatnonzero(arrays.matches(texts, KANA_SYLLABLE))
    marked = arrays.strings(list(map(with_japanese_marked, arrays.to_list(arrays.take(texts, rows)))))
    sources = np.arange(len(texts))
    sources[rows] = len(texts) + np.arange(len(rows))
    return arrays.take(arrays.concatenate([texts, marked]), sources)


def _may_hold_kana(texts: Strings) -> bool:
    """Whether any bytes could start a kana: E3 81 to E3 83; or EF BD and EF BE, at half width."""
    data, offsets = arrays.string_parts(texts)
    data = data[offsets[0] :]
    if data.max(initial=0) < 0xE3:
        return False
    first, second = data[:-1], data[1:]
    is_full_width = (first == 0xE3) & (second >= 0x81) & (second <= 0x83)
    return bool(is_full_width.any() or ((first == 0xEF) & ((second == 0xBD) | (second == 0xBE))).any())


def _from_lists(lists: list[list[str]]) -> WordSequence:
    flat = list(chain.from_iterable(lists))
    positions = {word: position for position, word in enumerate(dict.fromkeys(flat))}
    ids = np.fromiter(map(positions.__getitem__, flat), np.int32, len(flat))
    words, word_ids = arrays.encode(arrays.strings(list(positions)))  # two lone surrogates become one word
    return WordSequence(word_ids.take(ids), arrays.offsets_of(arrays.lengths_of(lists)), words)
