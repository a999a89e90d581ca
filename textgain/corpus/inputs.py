"""The kinds of value that the library takes as texts and as labels, and how to get at their items.

Here `Any` is a column of a library that may not be installed, and so is known only by its attributes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from textgain._utils.errors import InputError

# A list, a generator, a NumPy array, or one pandas, Polars, Arrow or Dask column; for labels, also an indicator matrix.
TextsLike = Iterable[object] | Sized
LabelsLike = Iterable[object] | Sized

COLUMN_SLICE = 8192
STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def one_column(column: Any, name: str) -> Any:
    is_collection = isinstance(column, Iterable) or hasattr(column, "__len__")
    if (
        isinstance(column, str | bytes | Mapping | set | frozenset)
        or not is_collection
        or getattr(column, "ndim", 1) == 0
    ):
        raise InputError(f"{name} must be a list or column with one item a document, not one {type(column).__name__}")
    shape: tuple[int, ...] = getattr(column, "shape", ())
    if len(shape) < 2:
        return column
    if shape[1:] != (1,):
        raise InputError(f"{name} must be one column, not {shape[1]}; pick one, or join them first")
    if isinstance(column, pa.Table | pa.RecordBatch):
        return column.column(0)
    if hasattr(column, "toarray"):  # a sparse matrix
        column = column.toarray()
    if isinstance(column, np.matrix):  # whose columns have two dimensions
        column = np.asarray(column)
    return getattr(column, "iloc", column)[:, 0]


def as_arrow(column: Any) -> pa.ChunkedArray | None:
    """An Arrow, Polars or pandas column of plain values, or of lists of them. None where it holds Python objects."""
    if isinstance(column, pa.Array):
        column = pa.chunked_array([column])
    if not hasattr(column, "__arrow_c_stream__") or str(getattr(column, "dtype", "")).lower() == "object":
        return None
    try:
        column = pa.chunked_array(column)
    except (pa.ArrowException, TypeError, OSError):  # such as categories of mixed types, or those of an old Polars
        return None
    kind = getattr(column.type, "value_type", column.type)
    is_plain = kind in (*STRING_TYPES, pa.bool_(), pa.float32(), pa.float64()) or pa.types.is_integer(kind)
    return column if is_plain else None


def values_of(column: Any) -> Iterator[Any]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            rows = getattr(column, "iloc", column)
            starts = range(0, len(column), COLUMN_SLICE)
            return chain.from_iterable(getattr(rows[at : at + COLUMN_SLICE], method)() for at in starts)
    return iter(column)
