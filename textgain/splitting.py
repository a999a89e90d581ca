"""Bytes, cut at spaces, to the distinct pieces and each piece's id. It knows nothing of languages."""

from typing import Any

import numpy as np

from textgain import arrays
from textgain.arrays import Ints, Strings

SPACE = ord(" ")
PADDING = b" " * 9
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # multiplying by 2⁶⁴/φ spreads a key over the high bits
# For each length, the bytes of an integer that a piece of that length fills. Longer pieces get none.
MASKS = np.array([2 ** (8 * length) - 1 for length in range(9)] + [0], np.uint64)


def split(data: Any, row_starts: Ints) -> tuple[Strings, Ints, Ints]:
    """The distinct pieces, the id of every piece in order, and the offsets of the rows among those ids.

    Each row starts with a space, and the data ends with PADDING.
    """
    filled = np.frombuffer(data, np.uint8) != SPACE
    changes = np.zeros(len(data) + 1, bool)
    changes[-1] = True
    np.not_equal(filled[1:], filled[:-1], out=changes[1:-1])
    edges = np.flatnonzero(changes)
    starts = edges[:-1:2].copy()
    spans = arrays.strings_at(data, edges)  # pieces and gaps by turns

    # Most pieces fit one integer, and a pass through a small table names them four times faster than
    # hashing strings. The table keeps one piece a slot; the long and the displaced go to Arrow.
    keys = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))[starts]
    keys &= MASKS.take(edges[1::2] - starts, mode="clip")
    bits = min(max(len(starts).bit_length(), 1), 17)
    slots = ((keys * GOLDEN) >> np.uint64(64 - bits)).view(np.int64)
    owners = np.full(1 << bits, -1, np.int32)
    owners[slots] = np.arange(len(starts), dtype=np.int32)
    used = np.flatnonzero(owners >= 0)
    used = used[keys[owners[used]] != 0]
    slot_ids = np.full(1 << bits, len(used), np.int32)
    slot_ids[used] = np.arange(len(used))
    ids = slot_ids.take(slots)
    rest = np.flatnonzero((np.append(keys[owners[used]], np.uint64(0)).take(ids) != keys) | (keys == 0))
    others, other_ids = arrays.encode(arrays.take(spans, 2 * rest))
    ids[rest] = other_ids + len(used)
    pieces = arrays.concatenate([arrays.take(spans, 2 * owners[used]), others])
    return pieces, ids, np.searchsorted(starts, row_starts)
