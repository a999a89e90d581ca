"""Cells of text to typed columns: the header, the numbers and what is missing."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain import arrays
from textgain.arrays import Strings
from textgain.corpus.sheet import Block, Sheet
from textgain.corpus.spellings import check_spellings, fold
from textgain.errors import InputError, listed
from textgain.parallel import thread_map
from textgain.tables import numbers
from textgain.tables.columns import Column
from textgain.tables.table import Table, TableOptions, named_categorical, unique_names

MISSING = ("", "?")
NOT_A_NUMBER = r"(?i)^(na|n/a|#n/a|nan|null|none|-|–|—|\.)$"  # missing too, in a column of numbers
MANY_NUMBERS, FEW_WORDS = 10, 2


def sheet_table(sheet: Sheet, options: TableOptions) -> Table:
    blocks = list(sheet.blocks())
    names = unique_names(sheet.names)
    declared = {name for name, kind in sheet.types.items() if kind == "numeric"}
    row_numbers = np.concatenate([block.numbers for block in blocks])
    forced = named_categorical(names, options, sheet.name)
    table = Table(sheet.name, [], forced, declared, sheet.notes, sheet.unit, row_numbers, sheet.label, sheet.ignored)
    table.notes += [] if sheet.has_names else ["no header"]

    def read(at: int) -> Column:
        parts = [_strings(block, at) for block in blocks]
        distinct, codes = arrays.encode(pc.utf8_trim_whitespace(arrays.concatenate(parts)))
        return Column(names[at], codes, distinct)

    raw = list(thread_map(read, range(len(names)), None))
    # A trailing delimiter makes a last column with neither a name nor a value.
    while len(raw) > 1 and not sheet.names[len(raw) - 1] and raw[-1].categories.to_pylist() == [""]:
        del raw[-1], names[-1]
    guess = [
        at not in table.categorical and sheet.types.get(name, "numeric") == "numeric" for at, name in enumerate(names)
    ]
    is_arff = bool(sheet.types) and sheet.delimiter is None  # which has marked its missing cells itself
    markers = arrays.strings([*([""] if is_arff else MISSING), *options.missing])
    table.columns = list(_with_types(raw, guess, markers, table, options))
    if not is_arff:
        table.columns = [_one_spelling(column, table, options) for column in table.columns]
    return table


def _strings(block: Block, at: int) -> Strings:
    """A JSON block lacks the keys that come only later, and a nested value goes by its spelling."""
    cells = block.columns[at] if at < len(block.columns) else [""] * len(block.numbers)
    return arrays.strings(list(map(str, cells))) if isinstance(cells, list) else cells


def _with_types(raw: list[Column], guess: list[bool], markers: Strings, table: Table, options: TableOptions) -> Any:
    """Each column as numbers if all its cells are. One column's decimal commas settle a doubt in another."""
    blank = [arrays.find(column.categories, markers) >= 0 for column in raw]
    marks = list(
        thread_map(lambda at: _decimal_marks(raw[at], blank[at], table) if guess[at] else "", range(len(raw)), None)
    )
    shown = set(marks) & set(numbers.STYLES)
    for column, empty, fitting in zip(raw, blank, marks, strict=True):
        if not fitting:
            cells = pc.if_else(
                arrays.to_arrow(empty.view(np.uint8)).cast(pa.bool_()),
                pa.nulls(len(empty), pa.large_string()),
                column.categories,
            )
            yield Column(column.name, column.values, pc.utf8_normalize(cells, "NFC")).tidied()
            continue
        present = np.flatnonzero(~empty & ~arrays.matches(column.categories, NOT_A_NUMBER))
        cells = numbers.bare(arrays.take(column.categories, present))
        mark = fitting if len(fitting) == 1 else options.decimal or (min(shown) if len(shown) == 1 else None)
        if mark is None and (commas := np.flatnonzero(arrays.matches(cells, ","))).size:
            cell = column.categories[present[commas[0]]].as_py()
            raise InputError(
                f"{_place_of(cell, column, table)}: {cell} in column {column.name} may hold a decimal comma or"
                " a thousands mark; add --decimal , or --decimal ."
            )
        values = np.full(len(empty), np.nan)
        values[present] = numbers.parse(cells, mark or ".")
        yield Column(column.name, values.take(column.values))


def _decimal_marks(column: Column, blank: Any, table: Table) -> str:
    """The decimal marks under which every cell is a number: both, one, or none for a categorical column."""
    present = np.flatnonzero(~blank & ~arrays.matches(column.categories, NOT_A_NUMBER))
    cells = numbers.bare(arrays.take(column.categories, present))
    declared = column.name in table.declared_numeric
    fits = {mark: arrays.matches(cells, style) for mark, style in numbers.STYLES.items()}
    marks = "".join(mark for mark, fit in fits.items() if fit.all())
    if marks:
        return marks if declared or (len(cells) and not arrays.matches(cells, numbers.CODE).any()) else ""
    best = max(fits.values(), key=np.sum)
    words = arrays.take(column.categories, present[~best])
    if declared or (best.sum() >= MANY_NUMBERS and len(words) <= FEW_WORDS) or (fits["."] | fits[","]).all():
        cell = words[0].as_py()
        raise InputError(
            f"{_place_of(cell, column, table)}: column {column.name} holds numbers, but also {listed([cell])!r};"
            f" correct it, or add --missing with that text, or --categorical {column.name!r}"
        )
    return ""


def _one_spelling(column: Column, table: Table, options: TableOptions) -> Column:
    if column.numeric or options.label_case == "keep" or column.is_identifier():
        return column
    values = column.categories.to_pylist()
    if options.label_case == "fold":
        return Column(column.name, column.values, arrays.strings(list(map(fold, values)))).tidied()
    check_spellings(values, lambda cell: f"{_place_of(cell, column, table)}, column {column.name}")
    return column


def _place_of(cell: str, column: Column, table: Table) -> str:
    return table.place(int(np.argmax(column.values == column.categories.to_pylist().index(cell))))


def is_header(rows: list[list[str]], options: TableOptions, known_name: Any, place: str) -> bool:
    first, rest = [cell.strip() for cell in rows[0]], [cells for cells in rows[1:200] if cells != rows[0]]
    if isinstance(known_name, str) and not known_name.isdigit() and fold(known_name) in map(fold, first):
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
        raise InputError(
            f"{place}: cannot tell whether the first row ({listed(first)}) is a header; add --header or --no-header"
        )
    return not is_data and not is_doubtful
