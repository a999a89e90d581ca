"""Data frames, dicts and arrays to columns."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

from textgain._utils.errors import InputError
from textgain._utils.files import PathLike
from textgain.corpus.labels import is_missing
from textgain.tables.columns import Column

if TYPE_CHECKING:
    from narwhals import DataFrame
    from narwhals.typing import IntoDataFrame

TableLike: TypeAlias = "PathLike | IntoDataFrame | Mapping[str, Collection] | np.ndarray | Sequence[Sequence]"
Cells: TypeAlias = Any  # one column: a list, or an array or a series of any library


def named_columns(data: object) -> list[tuple[Hashable, Cells]]:
    if isinstance(data, Mapping) or is_pandas(data):  # narwhals would refuse the repeated names that pandas allows
        return list(data.items())  # type: ignore[attr-defined]
    if hasattr(data, "columns"):
        return [(series.name, series.to_native()) for series in as_frame(data).iter_columns()]
    grid = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if grid.ndim != 2:
        raise InputError("a table must be a path, a data frame, a dict of columns or a 2-D array")
    return [(f"x{at}", values) for at, values in enumerate(grid.T)]


def is_pandas(data: object) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def as_frame(data: Any) -> "DataFrame":
    import narwhals  # here, since the commands read only files

    native = pa.table(data) if isinstance(data, pa.RecordBatch) else data
    frame = narwhals.from_native(native, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(f"a {type(data).__name__} is no table in memory; give a pandas, Polars or Arrow table")
    return frame


def column_of(name: str, values: Cells, categorical: bool = False) -> Column:
    if hasattr(values, "sparse"):
        values = values.sparse.to_dense()
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in ("f" if categorical else "fiu"):
        column = Column(name, np.asarray(values, float))
    else:
        try:
            array = values.to_arrow() if hasattr(values, "to_arrow") else values
            array = array if isinstance(array, pa.Array | pa.ChunkedArray) else pa.array(array, from_pandas=True)
            column = Column.from_arrow(name, array, categorical)
        except (pa.ArrowException, OverflowError):  # mixed, nested or unusual values go by their spelling
            cells = values.to_pylist() if hasattr(values, "to_pylist") else values
            column = Column.from_arrow(name, pa.array([None if is_missing(cell) else str(cell) for cell in cells]))
    return column.as_categories() if categorical else column


def precision_of(values: Cells) -> type:
    """The type that a number was rounded to when it was stored in this column."""
    kind = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
    if "float16" in kind or "halffloat" in kind:
        return np.float16
    return np.float32 if "float32" in kind or kind in ("float", "float[pyarrow]") else float


def is_categorical(values: Cells) -> bool:
    kind = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
    return kind.startswith(("categor", "dictionary", "enum"))
