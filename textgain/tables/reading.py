"""A file or a data frame to a table."""

import os
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Ints, Strings
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import listed
from textgain.corpus.folders import is_folder
from textgain.corpus.formats import FORMATS, idle_notes, open_records
from textgain.corpus.inputs import as_arrow, values_of
from textgain.corpus.labels import fold, is_missing, spelling_of, spellings_of, without_views
from textgain.corpus.layout import RowFilter, pick
from textgain.corpus.records import Records, Rows
from textgain.tables import notation as numbers
from textgain.tables.cells import ColumnFinder, text_table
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
    """Read a path, a pandas, Polars or Arrow table, a dict of columns, or a 2-D array.

    `known_name` is a column's name, by which a header shows. `precedent` is given where a tree is applied.
    `skips_by` finds the column whose empty cells mark the rows to leave out.
    """
    if isinstance(data, str | os.PathLike):
        split_on = [*precedent.numeric, *precedent.categorical] if precedent else []
        known = tuple(filter(None, [known_name, *(name for name in split_on if "." in name)]))
        table = _file_table(os.fspath(data), replace(options, is_table=True, known_columns=known), precedent, skips_by)
    else:
        table = _frame_table(named_columns(data), options, precedent)
    if options.label_case == "fold":
        table.columns = list(map(_folded, table.columns))
    return table


def _folded(column: Column) -> Column:
    if not _is_text(column) or is_identifier(column):
        return column
    return replace(column, categories=arrays.strings(list(map(fold, column.categories.to_pylist())))).tidied()


def _file_table(path: str, options: TableOptions, precedent: Precedent | None, skips_by: ColumnFinder | None) -> Table:
    if is_folder(path):
        raise InputError(f"{path} is a folder; give a table file, or use `textgain select` for folders of text")
    records, form = open_records(path, options)
    where, batches = RowFilter(options.conditions), []
    stored = [at for at, own in enumerate(records.fields) if own.kind != "binary"]  # such as images, which are not read
    if records.head:
        above_footer = records.changed(partial(_without_footer, options.skip_footer))
        batches = list(filter(len, pick(above_footer, stored if form.is_typed else None, where)))
    notes = [*records.notes, *where.conclude(records.name), *idle_notes(options, form.options)]
    if not batches:
        raise InputError(f"{records.name}: the table is empty; it needs rows of data")
    if form.is_typed:
        table = _stored_table(records, batches, stored, options, precedent)
    else:
        table = text_table(records, batches, options, precedent, skips_by, has_exact_cells=form is FORMATS["arff"])
    table.notes[:0] = notes
    return table


def _without_footer(count: int | None, batches: Iterator[Rows]) -> Iterator[Rows]:
    held = list(batches)
    room = sum(map(len, held)) - (count or 0)
    for rows in held:
        yield rows.take(np.arange(min(room, len(rows))))
        room -= len(rows)


def _stored_table(
    records: Records, batches: list[Rows], stored: list[int], options: TableOptions, precedent: Precedent | None
) -> Table:
    """Make a table of the columns at `stored`, from a format whose columns have types."""
    fields = [records.fields[at] for at in stored]
    named = [(records.fields[at].name, pa.chunked_array([rows.column(at) for rows in batches])) for at in stored]
    table = _typed_table(records.name, named, np.concatenate([rows.lines for rows in batches]), options, precedent)
    table.declared_numeric = {own.name for own in fields if own.kind == "numeric"}
    table.ignored = {at for at, own in enumerate(fields) if own.role == "ignored"}
    if binary := [own.name for own in records.fields if own.kind == "binary"]:
        table.notes.append(f"left out as binary: {listed(binary)}")
    return table


def _frame_table(named: list[tuple[Hashable, Cells]], options: TableOptions, precedent: Precedent | None) -> Table:
    name, where = "the table", RowFilter(options.conditions)
    if any(isinstance(values, str) or not hasattr(values, "__len__") for _, values in named):
        raise InputError(f"{name}: each column must be a list of values, even for one row")
    lengths = {len(values) for _, values in named}
    if len(lengths) > 1:
        raise InputError(f"{name}: the columns differ in length")
    count = max(lengths, default=0)
    rows: Ints = np.arange(count - (options.skip_footer or 0))
    if tested := where.positions([str(title) for title, _ in named], name):
        rows = where.matching([_spellings(named[at][1])[: len(rows)] for at in tested])
    notes = [*where.conclude(name), *idle_notes(options, ())]
    if len(rows) < count:
        named = [(title, _taken(values, rows)) for title, values in named]
    table = _typed_table(name, named, rows + 1, options, precedent)
    table.notes[:0] = notes
    return table


def _spellings(values: Cells) -> Strings:
    if (column := as_arrow(values)) is not None:
        return spellings_of(without_views(column.combine_chunks()))
    return arrays.strings(["" if is_missing(cell) else spelling_of(cell) for cell in values_of(values)])


def _taken(values: Cells, rows: Ints) -> Cells:
    take = getattr(values, "gather", None) or getattr(values, "take", None)  # Polars' name, or everyone else's
    return take(rows) if take else [values[row] for row in rows]


def _typed_table(
    name: str, named: Sequence[tuple[Hashable, Cells]], lines: Ints, options: TableOptions, precedent: Precedent | None
) -> Table:
    table = Table.named(name, [str(title) for title, _ in named], options, precedent)

    def read(at: int) -> Column:
        return column_of(table.names[at], named[at][1], at in table.categorical)

    table.columns = column_map(read, range(len(named)), len(lines))
    table.row_numbers = lines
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
    """Read a data frame's strings as numbers, where one cell such as ? made strings of the whole column.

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
