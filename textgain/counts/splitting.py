"""Bytes, cut at spaces, to the distinct pieces and each piece's id. It knows nothing of languages."""

from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Bytes, Ints, Strings

SPACE = ord(" ")
KEY_BYTES, TABLE_BITS = 8, 18
NO_KEY = 1  # as a key's highest byte is never 0
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # multiplying by 2⁶⁴/φ spreads a key over the high bits


class Pieces(NamedTuple):
    """The rows " to be" and " or to" give the pieces to, be and or; the ids 0, 1, 2, 0; and the offsets 0, 2, 4."""

    distinct: Strings
    ids: Ints  # of every piece, in reading order
    offsets: Ints  # where each row starts among the ids


def padded(data: Bytes) -> Bytes:
    """With spaces to read a whole key at the last piece, and to an even length."""
    return np.concatenate([data, np.full(KEY_BYTES + len(data) % 2, SPACE, np.uint8)])


def split(data: Bytes, row_starts: Ints) -> Pieces:
    """The data is `padded` and holds no NUL, and each row starts with a space."""
    edges = _edges(data)
    starts, ends = edges[:-1:2].copy(), edges[1::2]
    short_pieces, ids, others = _numbered(_keys(data, starts, ends))
    pieces_and_gaps = arrays.strings_at(data, edges)
    other_pieces, other_ids = arrays.encode(arrays.take(pieces_and_gaps, 2 * others))
    ids[others] = other_ids + len(short_pieces)
    return Pieces(arrays.concatenate([short_pieces, other_pieces]), ids, np.searchsorted(starts, row_starts))


class Numbered(NamedTuple):
    distinct: Strings
    ids: Ints
    others: Ints  # the positions of the pieces that have no id yet


def _numbered(keys: Ints) -> Numbered:
    """Nine pieces in ten fit one integer, their key, which hashes several times faster than a string.

    Each key has one slot in a table, and one of the keys that share a slot gets it. The others, and the long pieces,
    are left to be hashed as strings.
    """
    bits = min(len(keys).bit_length() + 1, TABLE_BITS)
    hashes = keys * GOLDEN
    hashes >>= np.uint64(64 - bits)
    slots = hashes.view(np.int64)
    table = np.zeros(1 << bits, np.uint64)
    table[slots] = keys
    table[0] = NO_KEY  # the slot of the long pieces
    used = np.flatnonzero(table != 0)[1:]
    slot_ids = np.zeros(len(table), np.int32)
    slot_ids[used] = np.arange(len(used))
    others = np.flatnonzero(arrays.look_up(table, slots) != keys)
    return Numbered(_spelled(table[used]), arrays.look_up(slot_ids, slots), others)


def _edges(data: Bytes) -> Ints:
    """Where each piece starts and ends, by turns; and last, the end of the data."""
    is_filled = data != SPACE
    is_edge = np.zeros(len(data) + 1, bool)
    is_edge[-1] = True
    np.not_equal(is_filled[1:], is_filled[:-1], out=is_edge[1:-1])
    return np.flatnonzero(is_edge)


def _keys(data: Bytes, starts: Ints, ends: Ints) -> Ints:
    """Each piece's bytes as one integer; 0 for a piece that is too long."""
    at_every_byte: Ints = np.ndarray(len(data) - KEY_BYTES + 1, "<u8", data, strides=(1,))
    spare_bits = (starts - ends + KEY_BYTES) << 3  # negative for a long piece, which as a shift clears every bit
    return at_every_byte[starts] << spare_bits.view(np.uint64)


def _spelled(keys: Ints) -> Strings:
    """The reverse of `_keys`."""
    key_bytes = keys.astype("<u8", copy=False).view(np.uint8)
    is_used = key_bytes != 0
    lengths = np.bitwise_count(is_used.view(np.uint64))
    return arrays.strings_at(key_bytes[is_used], arrays.offsets_of(lengths))
