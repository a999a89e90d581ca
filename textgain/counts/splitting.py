"""Bytes, cut at spaces, to the distinct pieces and each piece's id. It knows nothing of languages."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Bytes, Ints, Strings

SPACE = ord(" ")
KEY_BYTES, TABLE_BITS = 8, 18
BLOCK_BYTES = 2**20  # cut at a time, so that the arrays in between stay in the processor's cache
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # multiplying by 2⁶⁴/φ spreads a key over the high bits


class Pieces(NamedTuple):
    """The rows " to be" and " or to" give the pieces to, be and or; the ids 0, 1, 2, 0; and the offsets 0, 2, 4."""

    distinct: Strings
    ids: Ints  # of every piece, in reading order
    offsets: Ints  # where each row starts among the ids

    @staticmethod
    def stack(parts: Sequence["Pieces"]) -> "Pieces":
        """Put the rows of several one under the other."""
        distinct, merged = arrays.encode(arrays.concatenate([part.distinct for part in parts]))
        starts = arrays.offsets_of([len(part.distinct) for part in parts])
        ids = np.concatenate([merged[start:].take(part.ids) for part, start in zip(parts, starts, strict=False)])
        return Pieces(distinct, ids, arrays.offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])))


def split(data: Bytes, row_starts: Ints, prepare: Callable[[Bytes], Bytes] = lambda block: block) -> Pieces:
    """Each row starts with a space. `prepare` changes bytes one for one before the cut, and must leave no NUL."""
    table = PieceTable(len(data))
    block_rows = np.searchsorted(row_starts, np.arange(BLOCK_BYTES, len(data), BLOCK_BYTES))
    offsets = []
    for first, last in pairwise([0, *block_rows.tolist(), len(row_starts) - 1]):
        start, end = row_starts[first], row_starts[last]
        block = prepare(_padded(data[start:end]))
        edges = _edges(block)
        starts = edges[:-1:2].copy()
        offsets.append(table.count + np.searchsorted(starts, row_starts[first:last] - start))
        table.add(_keys(block, starts, edges[1::2]), arrays.strings_at(block, edges))
    return Pieces(*table.numbered(), np.concatenate([*offsets, [table.count]]))


class PieceTable:
    """Numbers pieces. Nine in ten fit one integer, which hashes several times faster than a string.

    Such a key has one slot in a table, which an early key keeps. The pieces that find their slot taken,
    and the long ones, are hashed as strings at the end.
    """

    def __init__(self, size: int) -> None:
        self.bits = min(max(size.bit_length() - 4, 1), TABLE_BITS)
        self.keys = np.zeros(1 << self.bits, np.uint64)
        self.count = 0
        self.slots: list[Ints] = []
        self.other_positions: list[Ints] = []
        self.other_pieces: list[Strings] = []

    def add(self, keys: Ints, spans: Strings) -> None:
        """Note the pieces of a block. `spans` holds the pieces and the gaps between them, by turns."""
        slots = ((keys * GOLDEN) >> np.uint64(64 - self.bits)).astype(np.int32)
        if not self.count:  # all are new, which takes no search
            self.keys[slots] = keys
            self.keys[0] = 0
        is_other = keys == 0  # their slot, 0, stays free
        unknown = np.flatnonzero(arrays.look_up(self.keys, slots) != keys)
        new_keys, new_slots = keys[unknown], slots[unknown].astype(np.intp)
        held = self.keys[new_slots]
        self.keys[new_slots] = np.where(held == 0, new_keys, held)
        self.keys[0] = 0
        is_other[unknown] = self.keys[new_slots] != new_keys
        others = np.flatnonzero(is_other)
        self.slots.append(slots)
        self.other_positions.append(self.count + others)
        self.other_pieces.append(arrays.take(spans, 2 * others))
        self.count += len(keys)

    def numbered(self) -> tuple[Strings, Ints]:
        """The distinct pieces, and the id of each piece that was added."""
        used = np.flatnonzero(self.keys != 0)
        slot_ids = np.zeros(len(self.keys), np.int32)
        slot_ids[used] = np.arange(len(used))
        ids = arrays.look_up(slot_ids, np.concatenate(self.slots))
        other_pieces, other_ids = arrays.encode(arrays.concatenate(self.other_pieces))
        ids[np.concatenate(self.other_positions)] = other_ids + len(used)
        return arrays.concatenate([_spelled(self.keys[used]), other_pieces]), ids


def _padded(block: Bytes) -> Bytes:
    """The block with spaces after it: enough to read a whole key at its last piece, and to an even length."""
    return np.concatenate([block, np.full(KEY_BYTES + len(block) % 2, SPACE, np.uint8)])


def _edges(block: Bytes) -> Ints:
    """Where each piece starts and ends, by turns; and last, the end of the block."""
    is_filled = block != SPACE
    is_edge = np.zeros(len(block) + 1, bool)
    is_edge[-1] = True
    np.not_equal(is_filled[1:], is_filled[:-1], out=is_edge[1:-1])
    return np.flatnonzero(is_edge)


def _keys(block: Bytes, starts: Ints, ends: Ints) -> Ints:
    """Each piece's bytes as one integer; 0 for a piece that is too long."""
    at_every_byte: Ints = np.ndarray(len(block) - KEY_BYTES + 1, "<u8", block, strides=(1,))
    spare_bits = (starts - ends + KEY_BYTES) << 3  # negative for a long piece, which as a shift clears every bit
    return at_every_byte[starts] << spare_bits.view(np.uint64)


def _spelled(keys: Ints) -> Strings:
    """The pieces that some keys stand for."""
    key_bytes = keys.astype("<u8", copy=False).view(np.uint8)
    is_used = key_bytes != 0
    lengths = np.bitwise_count(is_used.view(np.uint64))
    return arrays.strings_at(key_bytes[is_used], arrays.offsets_of(lengths))
