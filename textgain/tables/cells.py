"""A sheet of text to a table: the header, the types and what is missing."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Strings
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain._utils.wording import listed, option
from textgain.corpus.sheet import Block, Sheet
from textgain.corpus.spellings import check_spellings, fold
from textgain.tables.column_types import NumberReader
from textgain.tables.notation import MISSING, NOT_A_NUMBER, Markers, is_number
from textgain.tables.options import TableOptions
from textgain.tables.table import Column, Precedent, Table, is_identifier

ColumnFinder = Callable[[Table], int]


def sheet_table(
    sheet: Sheet, options: TableOptions, precedent: Precedent | None, skips_by: ColumnFinder | None
) -> Table:
    blocks = list(sheet.blocks())
    table = Table.named(sheet.name, sheet.names, options, precedent)
    table.stored_numbers = {
        name for at, name in enumerate(table.names) for block in blocks if at in block.with_stored_numbers
    }
    table.notes += sheet.notes
    if not sheet.has_names:
        table.notes.append("no header")
    table.unit, table.row_numbers = sheet.unit, np.concatenate([block.numbers for block in blocks])
    table.target, table.ignored = sheet.label, sheet.ignored
    table.declared_numeric = {name for name, kind in sheet.types.items() if kind == "numeric"}

    def read(at: int) -> Column:
        distinct, codes = arrays.encode(arrays.concatenate([_strings(block, at) for block in blocks]))
        return Column(table.names[at], codes, pc.utf8_trim_whitespace(pc.utf8_trim(distinct, "\0")))

    columns = column_map(read, range(len(table.names)), len(table.row_numbers))
    # A trailing delimiter makes a last column with neither a name nor a value.
    while len(columns) > 1 and not sheet.names[len(columns) - 1] and arrays.is_blank(columns[-1].categories).all():
        del columns[-1], table.names[-1]
    table.columns = columns
    table.drop_footer(options.skip_footer)
    if skips_by:
        _skip_rows_without(table, skips_by(table))
    if table.rows < len(columns[0].values):  # the rows that are gone have no say in the types
        table.columns = [column.without_unused_categories() for column in table.columns]
    columns, table.columns = table.columns, []
    markers = Markers(options.missing_markers, [""] if sheet.has_exact_cells else MISSING)
    # Whether ? is missing is for the tree to say, as it may have been a category of a data frame.
    category_markers = replace(markers, usual=[""]) if precedent else markers
    may_be_numbers = [
        at
        for at, column in enumerate(columns)
        if at not in table.categorical | table.dropped and sheet.types.get(column.name, "numeric") == "numeric"
    ]
    reader = NumberReader(table, options, markers, sheet.delimiter, precedent)
    numeric = reader.read({at: columns[at] for at in may_be_numbers})
    for at, column in enumerate(columns):
        column = numeric.get(at) or category_markers.applied(column, reader.known_mark(column) or ".")
        if options.label_case is None and not sheet.has_exact_cells and at not in table.dropped:
            _check_spellings(column, table)
        table.columns.append(column)
    table.notes += markers.idle_notes()
    return table


def _skip_rows_without(table: Table, position: int) -> None:
    column = table.columns[position]
    is_empty = arrays.is_blank(column.categories)[column.values]
    if is_empty.any() and not is_empty.all():
        table.skip(is_empty)


def _strings(block: Block, at: int) -> Strings:
    """A JSON block lacks the keys that come only later, and a nested value goes by its spelling."""
    cells = block.columns[at] if at < len(block.columns) else [""] * len(block.numbers)
    return arrays.strings(list(map(str, cells))) if isinstance(cells, list) else cast(Strings, cells)


def _check_spellings(column: Column, table: Table) -> None:
    if not column.numeric and not is_identifier(column):
        values = column.categories.to_pylist()
        check_spellings(values, lambda cell: f"{table.place_of(column, values.index(cell))}, column {column.name}")


def is_header(rows: list[list[str]], options: TableOptions, known_name: str | None, place: str) -> bool:
    """Each column speaks for a header or against, by whether its first cell is like those below."""
    first, rest = [cell.strip() for cell in rows[0]], [cells for cells in rows[1:200] if cells != rows[0]]
    if known_name is not None and not known_name.isdigit() and fold(known_name) in map(fold, first):
        return True
    missing = {*MISSING, *map(str, options.missing_markers)}
    fractions = whole_numbers = recurring = lone = 0
    for at, cell in enumerate(first):
        below = [cells[at].strip() for cells in rest if len(cells) > at and cells[at].strip() not in missing]
        if cell.isdigit():  # which may be a name, such as 2020
            whole_numbers += 1
        elif is_number(cell):
            fractions += 1
        elif cell in below:
            recurring += 1
        elif cell in missing or re.match(NOT_A_NUMBER, cell) or not below:
            continue
        elif all(map(is_number, below[:10])):
            return True  # a word above numbers
        elif min(Counter(below).values()) > 1:
            lone += 1  # the one value of its column that does not recur
    like_data = fractions + recurring
    is_doubtful = lone >= like_data if like_data else whole_numbers > 0
    if is_doubtful and options.header is None:
        way_out = f"add {option(header=True)} or {option(header=False)}"
        raise InputError(f"{place}: cannot tell whether the first row ({listed(first)}) is a header; {way_out}")
    return not (like_data or whole_numbers)
