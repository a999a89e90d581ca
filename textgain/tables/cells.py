"""Cells of text to a table: the types, and what is missing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.parallel import column_map
from textgain.corpus.census import check_spellings
from textgain.corpus.records import Records, Rows
from textgain.tables.column_types import NumberReader
from textgain.tables.notation import MISSING, Markers
from textgain.tables.options import TableOptions
from textgain.tables.table import Column, Precedent, Table, is_identifier

ColumnFinder = Callable[[Table], int]


def text_table(
    records: Records,
    batches: list[Rows],
    options: TableOptions,
    precedent: Precedent | None,
    skips_by: ColumnFinder | None,
    has_exact_cells: bool,
) -> Table:
    """Make a table of cells of text. With `has_exact_cells`, the format marks what is missing and lists the values."""
    fields, table = records.fields, Table.named(records.name, records.names, options, precedent)
    table.notes += [] if records.has_header else ["no header"]
    table.unit, table.row_numbers = records.unit, np.concatenate([rows.lines for rows in batches])
    table.stored_numbers = {name for name, own in zip(table.names, fields, strict=True) if own.has_stored_numbers}
    table.declared_numeric = {own.name for own in fields if own.kind == "numeric"}
    table.ignored = {at for at, own in enumerate(fields) if own.role == "ignored"}
    table.target = max((at for at, own in enumerate(fields) if own.role == "label"), default=None)

    def read(at: int) -> Column:
        distinct, codes = arrays.encode(arrays.concatenate([records.strings(rows, at) for rows in batches]))
        return Column(table.names[at], codes, pc.utf8_trim_whitespace(pc.utf8_trim(distinct, "\0")))

    columns = column_map(read, range(len(table.names)), len(table.row_numbers))
    # A trailing delimiter makes a last column with neither a name nor a value.
    while len(columns) > 1 and not fields[len(columns) - 1].name and arrays.is_blank(columns[-1].categories).all():
        del columns[-1], table.names[-1]
    table.columns = columns
    if skips_by:
        _skip_rows_without(table, skips_by(table))
    if table.rows < len(columns[0].values):  # the rows that are gone have no say in the types
        table.columns = [column.without_unused_categories() for column in table.columns]
    columns, table.columns = table.columns, []
    markers = Markers(options.missing_markers, [""] if has_exact_cells else MISSING)
    # Whether ? is missing is for the tree to say, as it may have been a category of a data frame.
    category_markers = replace(markers, usual=[""]) if precedent else markers
    may_be_numbers = [
        at
        for at in range(len(columns))
        if at not in table.categorical | table.dropped and fields[at].kind not in ("categorical", "text")
    ]
    reader = NumberReader(table, options, markers, records.delimiter, precedent)
    numeric = reader.read({at: columns[at] for at in may_be_numbers})
    for at, column in enumerate(columns):
        column = numeric.get(at) or category_markers.applied(column, reader.known_mark(column) or ".")
        if options.label_case is None and not has_exact_cells and at not in table.dropped:
            _check_spellings(column, table)
        table.columns.append(column)
    table.notes += markers.idle_notes()
    return table


def _skip_rows_without(table: Table, position: int) -> None:
    column = table.columns[position]
    is_empty = arrays.is_blank(column.categories)[column.values]
    if is_empty.any() and not is_empty.all():
        table.skip(is_empty)


def _check_spellings(column: Column, table: Table) -> None:
    if not column.numeric and not is_identifier(column):
        values = column.categories.to_pylist()
        check_spellings(values, lambda cell: f"{table.place_of(column, values.index(cell))}, column {column.name}")
