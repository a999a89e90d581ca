"""A file or a data frame to a table."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import listed
from textgain.corpus.folders import is_folder
from textgain.corpus.formats import format_of, idle_notes, open_sheet
from textgain.corpus.formats.columnar import ColumnFile
from textgain.corpus.formats.recognition import marked_format
from textgain.corpus.spellings import fold
from textgain.corpus.streams import name_of
from textgain.tables import notation as numbers
from textgain.tables.cells import ColumnFinder, is_header, sheet_table
from textgain.tables.column_types import SOME_NUMBERS, NumberReader
from textgain.tables.notation import Markers
from textgain.tables.options import TableOptions
from textgain.tables.table import (
    Cells,
    Column,
    Precedent,
    Table,
    TableLike,
    column_of,
    is_categorical,
    is_identifier,
    named_columns,
    precision_of,
)


def load_table(
    data: TableLike,
    options: TableOptions,
    known_name: str | None = None,
    precedent: Precedent | None = None,
    skips_by: ColumnFinder | None = None,
) -> Table:
    """`data` is a path, a pandas, Polars or Arrow table, a dict of columns, or a 2-D array.

    `known_name` is a column's name, by which a header shows. `precedent` is given where a tree is applied.
    `skips_by` finds the column whose empty cells mark the rows to leave out.
    """
    table = _read_table(data, options, known_name, precedent, skips_by)
    if options.label_case == "fold":
        table.columns = list(map(_folded, table.columns))
    return table


def _folded(column: Column) -> Column:
    if not _is_text(column) or is_identifier(column):
        return column
    return replace(column, categories=arrays.strings(list(map(fold, column.categories.to_pylist())))).tidied()


def _read_table(
    data: TableLike,
    options: TableOptions,
    known_name: str | None,
    precedent: Precedent | None,
    skips_by: ColumnFinder | None,
) -> Table:
    if not isinstance(data, str | os.PathLike):
        return _typed_table("the table", named_columns(data), options, precedent)
    path = os.fspath(data)
    if is_folder(path):
        raise InputError(f"{path} is a folder; give a table file, or use `textgain select` for folders of text")
    if (declared := format_of(path, options)) in ("parquet", "arrow"):
        return _stored_table(ColumnFile(path, is_parquet=declared == "parquet"), options, precedent)
    judge = partial(is_header, options=options, known_name=known_name, place=name_of(path))
    sheet = open_sheet(path, options, judge, lambda stream: marked_format(stream) or "tsv")
    if sheet.is_empty:
        raise InputError(f"{sheet.name}: the table is empty; it needs rows of data")
    sheet.notes += idle_notes(options, sheet.obeyed)
    return sheet_table(sheet, options, precedent, skips_by)


def _stored_table(file: ColumnFile, options: TableOptions, precedent: Precedent | None) -> Table:
    """Binary columns, such as images, are not read."""
    kinds = {name: file.schema.field(name).type for name in file.names}
    names = [name for name, kind in kinds.items() if "binary" not in str(kind)]
    parts = [columns for _, columns in file.batches(names, rows=2**20)]
    stored = [(name, pa.chunked_array([part[at] for part in parts], kinds[name])) for at, name in enumerate(names)]
    table = _typed_table(file.path, stored, options, precedent)
    table.declared_numeric = {name for name in names if pa.types.is_floating(kinds[name])}
    table.ignored = {names.index(name) for name in file.indexes if name in names}
    if binary := [name for name in kinds if name not in names]:
        table.notes.append(f"left out as binary: {listed(binary)}")
    return table


def _typed_table(
    name: str, named: Sequence[tuple[Hashable, Cells]], options: TableOptions, precedent: Precedent | None = None
) -> Table:
    if any(isinstance(values, str) or not hasattr(values, "__len__") for _, values in named):
        raise InputError(f"{name}: each column must be a list of values, even for one row")
    lengths = {len(values) for _, values in named}
    if len(lengths) > 1:
        raise InputError(f"{name}: the columns differ in length")
    table = Table.named(name, [str(title) for title, _ in named], options, precedent)

    def read(at: int) -> Column:
        return column_of(table.names[at], named[at][1], at in table.categorical)

    table.columns = column_map(read, range(len(named)), max(lengths, default=0))
    table.notes += idle_notes(options, ())
    declared = {at for at, (_, values) in enumerate(named) if is_categorical(values)}
    reader = NumberReader(table, options, Markers(options.missing_markers), precedent=precedent)
    _read_strings(reader, declared | table.categorical | table.dropped)
    if options.missing_markers:
        markers = replace(reader.markers, usual=())  # among a data frame's categories, ? is one more
        for at, column in enumerate(table.columns):
            mark = table.decimal_marks.get(column.name) or reader.known_mark(column) or "."
            table.columns[at] = markers.applied(_trimmed(column), mark, precision_of(named[at][1]))
        table.notes += markers.idle_notes()
    return table


def _read_strings(reader: NumberReader, left_alone: set[int]) -> None:
    """One cell such as ? makes a data frame's whole column of numbers into strings.

    Strings that are all numbers were meant as strings, unless a decimal mark or a tree says that they are numbers.
    """
    columns = reader.table.columns
    texts = {at: _trimmed(column) for at, column in enumerate(columns) if at not in left_alone and _is_text(column)}
    expected = {at for at, column in texts.items() if reader.options.decimal or reader.was_numeric(column)}
    candidates = {at: own for at, own in texts.items() if at in expected or not numbers.are_all(own.categories)}
    for at, column in reader.read(candidates).items():
        if at in expected or len(texts[at].categories) > SOME_NUMBERS:
            columns[at] = column
        else:
            reader.table.decimal_marks.pop(column.name, None)


def _is_text(column: Column) -> bool:
    return not column.numeric and column.categories.type in (pa.string(), pa.large_string())


def _trimmed(column: Column) -> Column:
    if not _is_text(column):
        return column
    return replace(column, categories=pc.utf8_trim_whitespace(column.categories.cast(pa.large_string())))
