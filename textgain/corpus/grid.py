"""Bare rows of cells, from CSV or a worksheet, to a sheet: which row is the header, and what lies around it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, takewhile
from statistics import median_high
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed
from textgain.corpus.names import has_usual_names, name_key
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Block, Sheet, filled_rows

HEAD_ROWS, MOST_TITLE_ROWS = 200, 10
# Orange writes each column's type, and then its role, in two rows below the names.
ORANGE_TYPES = {"c": "numeric", "continuous": "numeric", "s": "text", "string": "text", "text": "text"}
ORANGE_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|\S+( \S+)+|")
ORANGE_ROLE = re.compile(r"((c|class|m|meta|i|ignore|w|weight|\S+=\S+)( |$))*")
ORANGE_WORDS = {"continuous", "discrete", "string", "class", "meta"}

Row = list[str]
HeaderTest = Callable[[list[Row]], bool]  # whether the first of some rows names the columns, by its own content


class Slab(NamedTuple):
    """A block whose rows may differ in length. The short ones are filled up with empty cells."""

    block: Block
    widths: Ints
    advice: Callable[[], str | None] = lambda: None  # options under which the rows would be of one length


@dataclass
class Grid:
    name: str
    unit: str
    slabs: Iterator[Slab]
    delimiter: str | None = None


def to_sheet(grid: Grid, options: ReadOptions, is_header: HeaderTest) -> Sheet:
    """Name the columns, pass over what stands above the data, and hold every row to the table's width."""
    numbers, rows, slabs = _head(grid.slabs)
    if not rows:
        return Sheet.of_blocks(grid.name, grid.unit, [], iter(()))
    titles = _title_count(rows, options, is_header, f"{grid.name}, {grid.unit}", numbers)
    numbers, rows = numbers[titles:], rows[titles:]
    has_header = is_header(rows) if options.header is None else options.header
    annotations = _orange_rows(rows) if options.header is not False else []
    has_header = has_header or bool(annotations)
    if has_header:
        names, last_above = _header_names(rows), numbers[len(annotations)]
    else:
        names, last_above = _numbered_names(rows), 0
    notes = [f"{counted(titles, 'row')} above the header passed over"] if titles else []
    blocks = _checked(grid, slabs, names, has_header, last_above, notes)
    sheet = Sheet.of_blocks(grid.name, grid.unit, names, blocks)
    sheet.has_names, sheet.delimiter, sheet.notes = has_header, grid.delimiter, notes
    sheet.keeps_blank_lines = len(names) == 1
    if annotations:
        _declare(sheet, *annotations)
    return sheet


def _head(slabs: Iterator[Slab]) -> tuple[list[int], list[Row], Iterator[Slab]]:
    """The first rows that hold anything, each at its own length, with their numbers; and all the slabs still."""
    held: list[Slab] = []
    numbers: list[int] = []
    rows: list[Row] = []
    for slab in slabs:
        held.append(slab)
        wanted = filled_rows(slab.block)[: HEAD_ROWS - len(rows)]
        block = slab.block.take(wanted)
        numbers += block.numbers.tolist()
        cells = zip(*(column.to_pylist() for column in block.columns), strict=True)  # type: ignore[union-attr]
        rows += [list(row[:width]) for row, width in zip(cells, slab.widths[wanted], strict=True)]
        if len(rows) >= HEAD_ROWS or (len(rows) > 2 * MOST_TITLE_ROWS and len(held) > 2):
            break
    return numbers, rows, chain(iter(held), slabs)


def _title_count(rows: list[Row], options: ReadOptions, is_header: HeaderTest, where: str, numbers: list[int]) -> int:
    """How many rows stand above the header. A row is passed over only where the one below proves to be the header."""
    if options.skip_rows is not None or options.header is False:
        return 0
    width, usual = _usual_width(rows), median_high(map(_filled, rows))

    def may_be_title(row: Row) -> bool:
        """It fills few cells, not the last, and its first value is not one that the column goes on to repeat."""
        is_sparse = 2 * _filled(row) <= max(usual, 2) and not _filled(row[width - 1 :])
        return is_sparse and not any(other[0] == row[0] != "" and _filled(other) > _filled(row) for other in rows)

    count = len(list(takewhile(may_be_title, rows[: MOST_TITLE_ROWS + 1])))
    named = next((at for at, row in enumerate(rows[: MOST_TITLE_ROWS + 1]) if has_usual_names(row)), 0)
    if named > count:
        raise _title_or_row(rows[count], where, numbers[count], numbers[named])
    if count in (0, len(rows)) or count > MOST_TITLE_ROWS:
        return 0
    are_short = all(2 * len(row) <= width for row in rows[:count])
    if is_header(rows[count:]):
        return count
    if is_header(rows):
        return 0
    if options.header and are_short:  # a header needs a cell for each column
        return count
    raise _title_or_row(rows[0], where, numbers[0], numbers[count])


def _title_or_row(row: Row, where: str, number: int, start_below: int) -> InputError:
    return InputError(
        f"{where} {number}: {listed(filter(None, row))!r} may be a title or a row of the table; add --skip-rows"
        f" {start_below - 1} if the table starts below, or --skip-rows {number - 1} if it starts here"
    )


def _header_names(rows: list[Row]) -> list[str]:
    """R leaves the column of row numbers out of the header."""
    header, *data = rows
    has_row_numbers = len(header) > 1 and all(
        len(row) == len(header) + 1 and row[0].isdigit() and row[-1] for row in data
    )
    is_unique = len({row[0] for row in data}) == len(data) > 1
    return [""] * (has_row_numbers and is_unique) + [cell.strip() for cell in header]


def _numbered_names(rows: list[Row]) -> list[str]:
    """A trailing delimiter makes a last column that holds nothing, which gets no name."""
    width = named = _usual_width(rows)
    while named > 1 and not any(_filled(row[named - 1 : named]) for row in rows):
        named -= 1
    return [str(number) for number in range(1, named + 1)] + [""] * (width - named)


def _checked(
    grid: Grid, slabs: Iterator[Slab], names: list[str], has_header: bool, last_above: int, notes: list[str]
) -> Iterator[Block]:
    width, repeats = len(names), 0
    needed = max((at + 1 for at, name in enumerate(names) if name), default=1)
    for slab in slabs:
        block = slab.block
        # With one column, a blank line is an empty cell.
        rows = np.arange(len(block.numbers)) if width == 1 else filled_rows(block)
        rows = rows[block.numbers[rows] > last_above]
        is_ragged = slab.widths < needed
        is_ragged[filled_rows(Block(block.columns[width:], block.numbers))] = True
        if len(ragged := rows[is_ragged[rows]]):
            raise _ragged(grid, slab, int(ragged[0]), width)
        padding = [arrays.strings([""] * len(block.numbers)) for _ in range(width - len(block.columns))]
        block = Block([*block.columns[:width], *padding], block.numbers)
        if has_header and needed > 1 and len(repeated := _header_rows(block, rows, names)):
            _check_order(grid, block, repeated, names)
            rows, repeats = np.setdiff1d(rows, repeated), repeats + len(repeated)
        yield block.take(rows)
    if repeats:
        notes.append(f"{counted(repeats, 'repeat')} of the header passed over")


def _header_rows(block: Block, rows: Ints, names: list[str]) -> Ints:
    """Of these rows, those that hold the header's names again, as joined files do."""
    keys = set(map(name_key, names))
    room = max(len(name.encode()) for name in names) + 8  # for blanks, quotes and a byte-order mark
    for column in block.columns:
        rows = rows[arrays.byte_lengths(column)[rows] <= room]
    for column in block.columns:
        if len(rows):
            spellings, codes = arrays.encode(arrays.take(column, rows))
            rows = rows[np.array([name_key(cell) in keys for cell in spellings.to_pylist()])[codes]]
    return np.array([row for row in rows if set(_keys(block, row)) == keys], int)


def _check_order(grid: Grid, block: Block, header_rows: Ints, names: list[str]) -> None:
    for row in header_rows:
        if _keys(block, row) != list(map(name_key, names)):
            raise InputError(
                f"{grid.name}, {grid.unit} {block.numbers[row]}: the header comes again in another order;"
                " give the joined files apart"
            )


def _keys(block: Block, row: int) -> list[str]:
    return [name_key(column[row].as_py()) for column in block.columns]


def _ragged(grid: Grid, slab: Slab, row: int, width: int) -> InputError:
    way_out = "remove the line if it is a note, quote the cells that hold the delimiter, or add --delimiter"
    if width == 1:
        way_out = "if each line is one text, add --input-format lines, with --header if the first names the column"
    return InputError(
        f"{grid.name}, {grid.unit} {slab.block.numbers[row]}: {counted(int(slab.widths[row]), 'cell')} where the"
        f" table has {width}; {slab.advice() or way_out}"
    )


def _orange_rows(rows: list[Row]) -> list[Row]:
    """The row of types and, unless it is blank, the row of roles; or nothing, in any other file."""
    if len(rows) < 3 or not all(ORANGE_TYPE.fullmatch(cell.strip()) for cell in rows[1]):
        return []
    has_roles = all(ORANGE_ROLE.fullmatch(cell.strip()) for cell in rows[2])
    if has_roles and ORANGE_WORDS & {*rows[1], *rows[2]}:
        return rows[1:3]
    return rows[1:2] if set(rows[1]) <= {"continuous", "discrete", "string", "time"} else []


def _declare(sheet: Sheet, types: Row, roles: Row | None = None) -> None:
    for name, kind in zip(sheet.names, map(str.strip, types), strict=False):
        if kind:
            sheet.types[name] = ORANGE_TYPES.get(kind, "categorical")
    for at, cell in enumerate(roles or ()):
        if {"c", "class"} & set(cell.split()):
            sheet.label = at
        elif {"m", "meta", "i", "ignore", "w", "weight"} & set(cell.split()):
            sheet.ignored.add(at)
    sheet.notes.append("types and roles from Orange's header")


def _usual_width(rows: list[Row]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
