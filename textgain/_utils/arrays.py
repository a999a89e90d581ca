"""Moves between Python, NumPy and Arrow. Arrow's own converters import pandas, which costs 0.2 s."""

from collections.abc import Sequence, Sized
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating]
Ints: TypeAlias = NDArray[np.integer]
Mask: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Strings: TypeAlias = pa.LargeStringArray  # whose 64-bit offsets hold more than 2 GiB
if TYPE_CHECKING:
    Csr: TypeAlias = sparse.csr_array[Any, tuple[int, int]]
    Csc: TypeAlias = sparse.csc_array[Any]
else:
    Csr, Csc = sparse.csr_array, sparse.csc_array

FEW_POSITIONS = 10_000  # to look up, for which a call to Arrow takes longer than the work

ArrowArray = TypeVar("ArrowArray", bound=pa.Array)
Number = TypeVar("Number", bound=np.number)


@cache
def reuse_freed_memory() -> None:
    """Make glibc keep freed memory for reuse.

    It does so once it has freed one large block, which is never touched here. Otherwise every batch pays page faults
    for its temporary arrays, which is a quarter of the run time.
    """
    np.empty(30 * 2**20, np.uint8)


def offsets_of(lengths: Ints | Mask | Sequence[int]) -> Ints:
    """Where each of some consecutive runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def rows_of(offsets: Ints) -> Ints:
    """For each item of some consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def lengths_of(items: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def sequences(ids: Ints, offsets: Ints, width: int, dtype: type[np.integer] = np.int32) -> Csr:
    """Rows of ids as a sparse matrix of ones, which keeps their order and their repeats."""
    offsets = as_index(offsets)
    parts = np.ones(len(ids), dtype), ids.astype(offsets.dtype, copy=False), offsets
    return sparse.csr_array(parts, shape=(len(offsets) - 1, width))


def as_index(offsets: Ints) -> Ints:
    """Offsets in 32 bits where they fit, as SciPy would otherwise widen all the indices of a matrix to match."""
    return offsets.astype(np.int32 if offsets[-1] < 2**31 else np.int64, copy=False)


def columns_of(ids: Ints, offsets: Ints, width: int) -> Csc:
    """The matrix of `sequences`, column by column. Transposing is a counting sort, so repeats come side by side."""
    columns = sequences(ids, offsets, width, np.int8).tocsc()  # moving single bytes takes half the time
    columns.data = np.ones(len(ids), np.int32)
    return columns


def with_repeats_summed(matrix: Csc) -> Csc:
    """Sum the repeated entries of a matrix, in place. Its rows must be sorted within each column."""
    matrix.has_sorted_indices, matrix.has_canonical_format = True, False
    matrix.sum_duplicates()
    return matrix


def moved_columns(matrix: Csr, targets: Ints, width: int) -> Csr:
    """Move each column of a matrix to its target. Those that share one are not yet added up."""
    parts = matrix.data, look_up(targets, matrix.indices), matrix.indptr
    return sparse.csr_array(parts, shape=(matrix.shape[0], width))


def summed_columns(matrix: Csr, groups: Ints, width: int) -> Csc:
    """Add up the columns that are in the same group."""
    return with_repeats_summed(moved_columns(matrix, groups, width).tocsc())


def one_hot(ids: Ints, width: int) -> Csr:
    """A row for each id, with a 1 in its column. Transposed, it sums the rows of another matrix by id."""
    return sequences(ids, np.arange(len(ids) + 1), width)


def paired(firsts: Ints, seconds: Ints) -> Ints:
    """One integer for each pair of ids."""
    return firsts.astype(np.int64) << 32 | seconds


def unpaired(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def strings_at(data: bytes | memoryview | Bytes, offsets: Ints) -> Strings:
    """View UTF-8 bytes as strings, without a copy."""
    return cast(Strings, pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, _buffers(offsets, data)))


def strings(texts: Sequence[str]) -> Strings:
    """Python's strings as an Arrow array. A lone surrogate, which JSON and file names can carry, becomes `?`."""
    if all(map(str.isascii, texts)):  # a byte a character, so one call can encode them all
        return strings_at("".join(texts).encode(), offsets_of(lengths_of(texts)))
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:
        encoded = [str.encode(text, errors="replace") for text in texts]
    return strings_at(b"".join(encoded), offsets_of(lengths_of(encoded)))


def string_parts(array: Strings) -> tuple[Bytes, Ints]:
    """The bytes and the offsets of a string array: the reverse of `strings_at`."""
    offsets = np.frombuffer(_memory(array, 1), np.int64, len(array) + 1, 8 * array.offset)
    return np.frombuffer(_memory(array, 2), np.uint8)[: offsets[-1]], offsets


def to_list(array: Strings) -> list[str]:
    """Python's strings from an Arrow array without nulls, as all of ours are."""
    return array.to_pylist()  # type: ignore[return-value]


@lru_cache(16)
def string(text: str) -> pa.Scalar:
    return strings([text])[0]


def byte_lengths(array: Strings) -> Ints:
    return np.diff(string_parts(array)[1])


def as_strings(array: pa.Array) -> Strings:
    """Plain values of any type as text. A null, and the NaN that stands for one, become empty."""
    texts = cast(Strings, array.cast(pa.large_string()))
    if pa.types.is_floating(array.type):
        texts = pc.if_else(pc.is_nan(array), string(""), texts)
    return pc.coalesce(texts, string("")) if texts.null_count else texts


def is_blank(array: Strings) -> Mask:
    return (byte_lengths(array) == 0) | to_numpy(pc.utf8_is_space(array))


def matches(array: Strings, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(array, pattern))


def to_arrow(numbers: np.ndarray) -> pa.Array:
    buffers = _buffers(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def to_numpy(array: pa.Array) -> np.ndarray:
    if array.type == pa.bool_():
        return to_numpy(array.cast(pa.uint8())).view(bool)
    dtype = np.dtype("float32" if array.type == pa.float32() else str(array.type))  # Arrow's float is not NumPy's
    if not len(array):
        return np.zeros(0, dtype)
    return np.frombuffer(_memory(array, 1), dtype, len(array), dtype.itemsize * array.offset)


def take(array: Strings, positions: Ints) -> Strings:
    return array.take(to_arrow(positions))


def look_up(table: NDArray[Number], positions: Ints) -> NDArray[Number]:
    """`table[positions]`, where they surely lie within it. NumPy would check them, and widen them to 64 bits first."""
    if len(positions) < FEW_POSITIONS:
        return table[positions]
    return to_numpy(pc.take(to_arrow(table), to_arrow(positions), boundscheck=False))


def concatenate(parts: Sequence[Strings]) -> Strings:
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def encode(array: ArrowArray) -> tuple[ArrowArray, Ints]:
    """The distinct values in order of appearance, and each value's position among them."""
    encoded = array.dictionary_encode()
    return cast(ArrowArray, encoded.dictionary), to_numpy(encoded.indices)


def distinct(numbers: NDArray[Number]) -> tuple[NDArray[Number], Ints]:
    """The distinct numbers, and each one's position among them. Hashing is several times faster than `np.unique`."""
    values, positions = encode(to_arrow(numbers))
    return to_numpy(values), positions


def renumbered(ids: Ints) -> tuple[Ints, Ints]:
    """The distinct ids in rising order, and the ids with the gaps between them closed."""
    is_used = np.bincount(ids) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1).take(ids)


def filled(numbers: pa.Array, stand_in: int) -> Ints:
    """An Arrow array of int32, with a stand-in for each null."""
    return to_numpy(pc.coalesce(numbers, to_arrow(np.array([stand_in], np.int32))[0]))


def find(array: pa.Array, among: pa.Array) -> Ints:
    """Each value's position in `among`, or -1."""
    if len(among) > max(8 * len(array), 5000):  # a table of the few is quicker to build, and to search
        candidates = np.flatnonzero(to_numpy(pc.is_in(among, value_set=array)))
        return np.append(candidates, -1)[filled(pc.index_in(array, value_set=among.take(to_arrow(candidates))), -1)]
    return filled(pc.index_in(array, value_set=among), -1)


def random_marks(count: int) -> Ints:
    """A fixed random number for each of some values.

    A row's signature is the sum of the marks of its values, so a feature comes and goes by one addition.
    Two different rows share a signature with a chance of 2⁻⁶⁴.
    """
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64)


def hashes(array: Strings) -> Ints:
    """A 64-bit number for each string that is not empty. Vocabulary files rest on it, so it must never change."""
    data, offsets = string_parts(array)
    firsts = offsets_of((np.diff(offsets) + 7) // 8)  # of each string's chunks of eight bytes
    owners = rows_of(firsts)
    positions = np.arange(len(owners)) - firsts[owners]
    starts = offsets[owners] + 8 * positions
    padded = np.append(data, np.zeros(8, np.uint8))
    at_every_byte: Ints = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    spare_bits = 8 * np.maximum(starts + 8 - offsets[1:][owners], 0)
    chunks = at_every_byte[starts] << spare_bits.view(np.uint64)
    return _scrambled(np.add.reduceat(_scrambled(_scrambled(chunks) + positions.view(np.uint64)), firsts[:-1]))


def _scrambled(numbers: Ints) -> Ints:
    """The last step of SplitMix64, after which each bit depends on all the others."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)


# The stubs do not know that NumPy's arrays and Arrow's buffers are each other's kind of memory.
def _buffers(*parts: object) -> list[pa.Buffer | None]:
    return [None, *map(pa.py_buffer, cast(tuple[bytes], parts))]  # first the nulls, of which there are none


def _memory(array: pa.Array, number: int) -> bytes:
    return cast(bytes, array.buffers()[number] or b"")
