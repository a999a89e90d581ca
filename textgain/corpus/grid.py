"""Bare rows of cells, from CSV or a worksheet, to a sheet with named columns and rows of one length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, option
from textgain.corpus import orange
from textgain.corpus.header import MOST_TITLE_ROWS, HeaderTest, Row, header_names, numbered_names, title_count
from textgain.corpus.names import name_key
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Block, Sheet, filled_rows

HEAD_ROWS = 200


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
    titles = title_count(rows, options, is_header, f"{grid.name}, {grid.unit}", numbers)
    numbers, rows = numbers[titles:], rows[titles:]
    has_header = is_header(rows) if options.header is None else options.header
    annotations = orange.annotation_rows(rows) if options.header is not False else []
    has_header = has_header or bool(annotations)
    if has_header:
        names, last_above = header_names(rows), numbers[len(annotations)]
    else:
        names, last_above = numbered_names(rows), 0
    notes = [f"{counted(titles, 'row')} above the header passed over"] if titles else []
    blocks = _checked(grid, slabs, names, has_header, last_above, notes)
    sheet = Sheet.of_blocks(grid.name, grid.unit, names, blocks)
    sheet.has_names, sheet.delimiter, sheet.notes = has_header, grid.delimiter, notes
    sheet.keeps_blank_lines = len(names) == 1
    if annotations:
        orange.declare(sheet, *annotations)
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
        cells = zip(*map(arrays.to_list, block.strings), strict=True)
        rows += [list(row[:width]) for row, width in zip(cells, slab.widths[wanted], strict=True)]
        if len(rows) >= HEAD_ROWS or (len(rows) > 2 * MOST_TITLE_ROWS and len(held) > 2):
            break
    return numbers, rows, chain(iter(held), slabs)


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
        block = block._replace(columns=[*block.columns[:width], *padding])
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
    for column in block.strings:
        rows = rows[arrays.byte_lengths(column)[rows] <= room]
    for column in block.strings:
        if len(rows):
            spellings, codes = arrays.encode(arrays.take(column, rows))
            rows = rows[np.array([name_key(cell) in keys for cell in arrays.to_list(spellings)])[codes]]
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
    way_out = f"remove the line if it is a note, quote the cells that hold the delimiter, or add {option('delimiter')}"
    if width == 1:
        way_out = (
            f"if each line is one text, add {option(input_format='lines')}, with {option(header=True)} if the first"
            " names the column"
        )
    return InputError(
        f"{grid.name}, {grid.unit} {slab.block.numbers[row]}: {counted(int(slab.widths[row]), 'cell')} where the"
        f" table has {width}; {slab.advice() or way_out}"
    )
