"""A file or a data frame to a table."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_map
from textgain._utils.wording import listed
from textgain.corpus.formats import format_of, idle_notes, open_sheet
from textgain.corpus.formats.columnar import ColumnFile
from textgain.corpus.formats.recognition import marked_format
from textgain.corpus.memory import is_missing
from textgain.corpus.streams import name_of
from textgain.tables import numbers
from textgain.tables.cells import is_header, sheet_table, with_missing
from textgain.tables.columns import Column
from textgain.tables.number_reader import MISSING, SOME_NUMBERS, NumberReader
from textgain.tables.table import Table, TableOptions


def load_table(data: Any, options: TableOptions, known_name: Any = None, numeric: Collection[str] = ()) -> Table:
    """`data` is a path, a pandas, Polars or Arrow table, a dict of columns, or a 2-D array.

    `numeric` names columns that are known to be numbers, even if a data frame holds them as strings.
    """
    if not isinstance(data, str | os.PathLike):
        return _typed_table("the table", _named_arrays(data), options, numeric)
    path = os.fspath(data)
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; give a table file, or use `textgain select` for folders of text")
    if (declared := format_of(path, options)) in ("parquet", "arrow"):
        return _stored_table(ColumnFile(path, is_parquet=declared == "parquet"), options)
    judge = partial(is_header, options=options, known_name=known_name, place=name_of(path))
    sheet = open_sheet(path, options, judge, lambda stream: marked_format(stream) or "tsv")
    if sheet.is_empty:
        raise InputError(f"{sheet.name}: the table is empty; it needs rows of data")
    sheet.notes += idle_notes(options, sheet.obeyed)
    return sheet_table(sheet, options)


def _stored_table(file: ColumnFile, options: TableOptions) -> Table:
    """Binary columns, such as images, are not read."""
    kinds = {name: file.schema.field(name).type for name in file.names}
    names = [name for name, kind in kinds.items() if "binary" not in str(kind)]
    parts = [columns for _, columns in file.batches(names, rows=2**20)]
    stored = [(name, pa.chunked_array([part[at] for part in parts], kinds[name])) for at, name in enumerate(names)]
    table = _typed_table(file.path, stored, options)
    table.declared_numeric = {name for name in names if pa.types.is_floating(kinds[name])}
    table.ignored = {names.index(name) for name in file.indexes if name in names}
    if binary := [name for name in kinds if name not in names]:
        table.notes.append(f"left out as binary: {listed(binary)}")
    return table


def column_of(name: str, values: Any, categorical: bool = False) -> Column:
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


def _named_arrays(data: Any) -> list[tuple[str, Any]]:
    if isinstance(data, Mapping) or (hasattr(data, "iloc") and hasattr(data, "columns")):
        return [(str(name), values) for name, values in data.items()]
    if hasattr(data, "columns"):
        return [(name, data[name]) for name in getattr(data, "column_names", data.columns)]
    grid = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if grid.ndim != 2:
        raise InputError("a table must be a path, a data frame, a dict of columns or a 2-D array")
    return [(f"x{at}", values) for at, values in enumerate(grid.T)]


def _typed_table(
    name: str, named: list[tuple[str, Any]], options: TableOptions, numeric: Collection[str] = ()
) -> Table:
    if any(isinstance(values, str) or not hasattr(values, "__len__") for _, values in named):
        raise InputError(f"{name}: each column must be a list of values, even for one row")
    if len({len(values) for _, values in named}) > 1:
        raise InputError(f"{name}: the columns differ in length")
    table = Table.named(name, [title for title, _ in named], options)

    def read(at: int) -> Column:
        return column_of(table.names[at], named[at][1], at in table.categorical)

    table.columns = list(thread_map(read, range(len(named))))
    table.notes += idle_notes(options, ())
    # One cell such as ? makes a data frame's whole column of numbers into strings.
    reader, texts = NumberReader(table, options, [*MISSING, *options.missing]), {}
    for at, column in enumerate(table.columns):
        is_declared = at in table.categorical | table.dropped or _is_categorical(named[at][1])
        if not column.numeric and not is_declared and column.categories.type in (pa.string(), pa.large_string()):
            texts[at] = replace(column, categories=pc.utf8_trim_whitespace(column.categories.cast(pa.large_string())))
    unclean = {at: own for at, own in texts.items() if own.name in numeric or not numbers.are_all(own.categories)}
    for at, column in reader.read(unclean).items():
        if column.name in numeric or len(texts[at].categories) > SOME_NUMBERS:
            table.columns[at] = column
    table.notes += reader.idle_notes(list(texts.values()))
    for at in texts if options.missing else ():
        if not table.columns[at].numeric:
            table.columns[at] = with_missing(texts[at], list(options.missing))
    return table


def _is_categorical(values: Any) -> bool:
    kind = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
    return kind.startswith(("categor", "dictionary", "enum"))
