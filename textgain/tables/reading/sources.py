"""A file or a data frame to a table, whose cells are still as they came."""

import os
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.files import PathLike
from textgain._utils.parallel import column_map
from textgain._utils.wording import listed
from textgain.corpus.folders import is_folder
from textgain.corpus.formats import FORMATS, idle_notes, open_records
from textgain.corpus.inputs import spelled_values
from textgain.corpus.labels import is_missing
from textgain.corpus.layout import RowFilter, pick
from textgain.corpus.records import Field, Records, Rows
from textgain.tables.options import TableOptions
from textgain.tables.reading.table import Column, Table

if TYPE_CHECKING:
    from narwhals import DataFrame
    from narwhals.typing import IntoDataFrame

TableLike: TypeAlias = "PathLike | IntoDataFrame | Mapping[str, Collection] | np.ndarray | Sequence[Sequence]"
Cells: TypeAlias = Any  # one column: a list, or an array or a series of any library


def load_table(data: TableLike, options: TableOptions, categorical: Collection[str] = ()) -> Table:
    """Load the rows that the options select. Any columns with a name in `categorical` are categories too."""
    if isinstance(data, str | os.PathLike):
        return _file_table(os.fspath(data), replace(options, is_table=True), categorical)
    return _frame_table(named_columns(data), options, categorical)


def _file_table(path: str, options: TableOptions, categorical: Collection[str]) -> Table:
    if is_folder(path):
        raise InputError(f"{path} is a folder; give a table file, or use `textgain select` for folders of text")
    records, form = open_records(path, options)
    where, batches = RowFilter(options.conditions), []
    if records.head:
        above_footer = records.changed(partial(_without_footer, options.skip_footer))
        batches = list(filter(len, pick(above_footer, _not_binary(records) if form.is_typed else None, where)))
    notes = [*records.notes, *where.conclude(records.name), *idle_notes(options, form.options)]
    if not batches:
        raise InputError(f"{records.name}: the table is empty; it needs rows of data")
    stored = _not_binary(records)  # only now, as JSON may bring a new key in its last line
    fields = [records.fields[at] for at in stored]
    table = Table.of_fields(
        records.name, fields, np.concatenate([rows.lines for rows in batches]), options, categorical
    )
    table.notes = notes
    if form.is_typed:
        _add_typed_columns(table, [pa.chunked_array([rows.column(at) for rows in batches]) for at in stored])
        if binary := [own.name for own in records.fields if own.kind == "binary"]:
            table.notes.append(f"left out as binary: {listed(binary)}")
    else:
        table.has_exact_cells = form is FORMATS["arff"]
        _add_text_columns(table, records, batches)
    return table


def _not_binary(records: Records) -> list[int]:
    return [at for at, own in enumerate(records.fields) if own.kind != "binary"]  # such as images, which are not read


def _without_footer(count: int | None, batches: Iterator[Rows]) -> Iterator[Rows]:
    held = list(batches)
    room = sum(map(len, held)) - (count or 0)
    for rows in held:
        yield rows.take(np.arange(min(room, len(rows))))
        room -= len(rows)


def _add_text_columns(table: Table, records: Records, batches: list[Rows]) -> None:
    def read(at: int) -> Column:
        distinct, codes = arrays.encode(arrays.concatenate([records.strings(rows, at) for rows in batches]))
        return Column(table.fields[at].name, codes, pc.utf8_trim(distinct, "\0"))

    table.is_text, table.unit, table.delimiter = True, records.unit, records.delimiter
    table.notes += [] if records.has_header else ["no header"]
    table.columns = columns = column_map(read, range(len(table.fields)), table.rows)
    # A trailing delimiter makes a last column with neither a name nor a value.
    while (
        len(columns) > 1 and not records.fields[len(columns) - 1].name and arrays.is_blank(columns[-1].categories).all()
    ):
        del columns[-1], table.fields[-1]


def _add_typed_columns(table: Table, cells: list[Cells]) -> None:
    def read(at: int) -> Column:
        return column_of(table.fields[at].name, cells[at], at in table.categorical)

    table.columns = column_map(read, range(len(cells)), table.rows)
    for at, (own, values) in enumerate(zip(table.fields, cells, strict=True)):
        kind = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()  # as each library names it
        if own.kind != "numeric":
            own.kind = "categorical" if kind.startswith(("categor", "dictionary", "enum")) else None
        if "float16" in kind or "halffloat" in kind:
            table.precisions[at] = np.float16
        elif "float32" in kind or kind in ("float", "float[pyarrow]"):
            table.precisions[at] = np.float32


def _frame_table(named: list[tuple[Hashable, Cells]], options: TableOptions, categorical: Collection[str]) -> Table:
    name, where = "the table", RowFilter(options.conditions)
    if any(isinstance(values, str) or not hasattr(values, "__len__") for _, values in named):
        raise InputError(f"{name}: each column must be a list of values, even for one row")
    lengths = {len(values) for _, values in named}
    if len(lengths) > 1:
        raise InputError(f"{name}: the columns differ in length")
    count = max(lengths, default=0)
    rows: Ints = np.arange(count - (options.skip_footer or 0))
    if tested := where.positions([str(title) for title, _ in named], name):
        rows = where.matching([spelled_values(named[at][1])[: len(rows)] for at in tested])
    table = Table.of_fields(name, [Field(str(title)) for title, _ in named], rows + 1, options, categorical)
    table.notes = [*where.conclude(name), *idle_notes(options, ())]
    _add_typed_columns(table, [_taken(values, rows) if len(rows) < count else values for _, values in named])
    return table


def _taken(values: Cells, rows: Ints) -> Cells:
    take = getattr(values, "gather", None) or getattr(values, "take", None)  # Polars' name, or everyone else's
    return take(rows) if take else [values[row] for row in rows]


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
