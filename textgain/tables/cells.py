"""A sheet of text to a table: the header, the types and what is missing."""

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
from textgain.tables import numbers
from textgain.tables.columns import Column
from textgain.tables.identifiers import is_identifier
from textgain.tables.markers import MISSING, Markers
from textgain.tables.number_reader import NumberReader
from textgain.tables.options import TableOptions
from textgain.tables.precedent import Precedent
from textgain.tables.table import Table


def sheet_table(sheet: Sheet, options: TableOptions, precedent: Precedent | None = None) -> Table:
    blocks = list(sheet.blocks())
    table = Table.named(sheet.name, sheet.names, options, precedent)
    table.has_real_numbers = sheet.delimiter is None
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
    is_arff = bool(sheet.types) and sheet.delimiter is None  # which has marked its missing cells itself
    markers = Markers(options.missing_markers, [""] if is_arff else MISSING)
    may_be_numbers = [
        at
        for at, column in enumerate(columns)
        if at not in table.categorical | table.dropped and sheet.types.get(column.name, "numeric") == "numeric"
    ]
    reader = NumberReader(table, options, markers, sheet.delimiter, precedent)
    numeric = reader.read({at: columns[at] for at in may_be_numbers})
    for at, column in enumerate(columns):
        column = numeric.get(at) or markers.applied(column, reader.known_mark(column) or ".")
        table.columns.append(column if is_arff or at in table.dropped else _one_spelling(column, table, options))
    table.notes += markers.idle_notes()
    return table


def _strings(block: Block, at: int) -> Strings:
    """A JSON block lacks the keys that come only later, and a nested value goes by its spelling."""
    cells = block.columns[at] if at < len(block.columns) else [""] * len(block.numbers)
    return arrays.strings(list(map(str, cells))) if isinstance(cells, list) else cast(Strings, cells)


def _one_spelling(column: Column, table: Table, options: TableOptions) -> Column:
    if column.numeric or options.label_case == "keep" or is_identifier(column):
        return column
    values = column.categories.to_pylist()
    if options.label_case == "fold":
        return Column(column.name, column.values, arrays.strings(list(map(fold, values)))).tidied()
    check_spellings(values, lambda cell: f"{table.place_of(column, values.index(cell))}, column {column.name}")
    return column


def is_header(rows: list[list[str]], options: TableOptions, known_name: str | None, place: str) -> bool:
    first, rest = [cell.strip() for cell in rows[0]], [cells for cells in rows[1:200] if cells != rows[0]]
    if known_name is not None and not known_name.isdigit() and fold(known_name) in map(fold, first):
        return True
    is_data = is_doubtful = False
    for at, cell in enumerate(first):
        below = [cells[at].strip() for cells in rest if len(cells) > at and cells[at].strip() not in MISSING]
        if numbers.is_number(cell):
            is_data, is_doubtful = is_data or not cell.isdigit(), True
        elif cell in below:
            is_data = True
        elif cell not in MISSING and below and all(map(numbers.is_number, below[:10])):
            return True  # a word above numbers
    if is_doubtful and not is_data and options.header is None:
        way_out = f"add {option(header=True)} or {option(header=False)}"
        raise InputError(f"{place}: cannot tell whether the first row ({listed(first)}) is a header; {way_out}")
    return not is_data and not is_doubtful
