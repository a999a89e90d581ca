"""Finds the header among bare rows of cells, from CSV or a worksheet, and holds the rows below to its width."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import zip_longest
from statistics import median_high

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Ints
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, listed, option
from textgain.corpus.labels import split_label
from textgain.corpus.options import ReadOptions
from textgain.corpus.records import (
    LABEL_NAMES,
    TEXT_NAMES,
    ContentKind,
    Field,
    Records,
    Rows,
    has_usual_names,
    head_of,
    is_usual_name,
    name_key,
)
from textgain.corpus.streams import Stream

MOST_TITLE_ROWS, SHAPE_ROWS = 10, 200
USUAL_NAMES = (*TEXT_NAMES, *LABEL_NAMES)
NUMBER = re.compile(r"[-+−($€£¥ ]*(?=[.,]?\d)\d*([., ]\d{3})*([.,]\d*)?(e[-+]?\d+)?[ %$€£¥)]*")
MISSING = re.compile(r"|\?|na|#?n/a|nan|nat|null|none|\\n|[-–—.]")

# Orange writes each column's type, and then its role, in two rows below the names.
TYPE_WORD = re.compile("c|continuous|d|discrete|s|string|text|t|time")
TYPE = re.compile(rf"{TYPE_WORD.pattern}|\S+( \S+)+|")
KIND_OF_TYPE: dict[str, ContentKind] = {"c": "numeric", "s": "text", "t": "date"}
KIND_OF_TYPE |= {"continuous": "numeric", "string": "text", "text": "text", "time": "date"}
ROLE = re.compile(r"((c|class|m|meta|i|ignore|w|weight|\S+=\S+)( |$))*")

Row = list[str]


def with_header(
    stream: Stream, unit: str, batches: Iterator[Rows], advice: Callable[[], str | None] = lambda: None
) -> Records:
    """Name the columns, and pass over what stands above the data.

    `advice` may know options under which rows of different lengths would be of one length.
    """
    options, where = stream.options, f"{stream.name}, {unit}"
    head, batches = head_of(batches, Rows.filled)
    lines = [line for part in head for line in part.lines.tolist()]
    rows = [row for part in head for row in _cells(part)]
    if not rows:
        return Records.of(stream.name, unit, [], iter(()))
    titles = _title_count(rows[:SHAPE_ROWS], options, where, lines)
    lines, rows = lines[titles:], rows[titles:]
    declarations = _declarations(rows) if options.header is not False else []
    has_header = bool(declarations) or (is_header(rows, options) if options.header is None else options.header)
    if has_header is None:
        raise InputError(
            f"{stream.name}: cannot tell whether the first row is a header; the columns are {numbered(rows[0])}; add"
            f" {option(header=True)} or {option(header=False)}"
        )
    names = _header_names(rows[:SHAPE_ROWS]) if has_header else _numbers_as_names(rows[:SHAPE_ROWS])
    notes = [f"{counted(titles, 'row')} above the header passed over"] if titles else []
    notes += ["types and roles from Orange's header"] if declarations else []
    batches = _of_one_width(batches, names, lines[len(declarations)] if has_header else 0, where, advice)
    if has_header and any(names[1:]):
        batches = _without_repeated_headers(batches, names, where, notes)
    fields = [_field(*cells) for cells in zip_longest(names, *declarations, fillvalue="")][: len(names)]
    return replace(Records.of(stream.name, unit, fields, batches), has_header=has_header, notes=notes)


def is_header(rows: list[Row], options: ReadOptions) -> bool | None:
    """Tell whether the first row names the columns, or None if the rows leave a doubt.

    It does if it holds a name that the user gave. Otherwise a usual name, or a word above numbers, shows a header; a
    fraction, or a value that comes again in its column, shows data; and a row that shows both leaves a doubt.
    """
    if _has_known_names(rows[0], options):
        return True
    keys = list(map(name_key, rows[0]))
    below = [row for row in rows[1:] if name_key(row[0]) != keys[0] or list(map(name_key, row)) != keys]
    numbers = [int(key) for key in keys if key.isdecimal() and len(key) < 10]
    are_counted = len(numbers) > 1 and (np.diff(numbers) == 1).all()  # as 0, 1, 2 or years are, which may be names
    shows_names = shows_data = has_odd_value = False
    for key, cells in zip(keys, zip_longest(*below, fillvalue="") if below else [()] * len(keys), strict=False):
        times = Counter(cells)
        if NUMBER.fullmatch(key):
            shows_data |= not key.isdecimal() or (not are_counted and _recurs(key, times, options))
        elif _recurs(key, times, options):
            shows_data = True
        elif not MISSING.fullmatch(key):
            known = [cell for cell in map(name_key, cells[:20]) if not MISSING.fullmatch(cell)]
            is_above_numbers = bool(known) and all(map(NUMBER.fullmatch, known))
            shows_names |= is_above_numbers or is_usual_name(key, *USUAL_NAMES)
            has_odd_value |= len(below) == len(rows) - 1 and min(times.values(), default=0) > 1
    if shows_data:
        return None if shows_names or has_odd_value else False
    # Where nothing shows, a table has a header, as nearly all do. A corpus would risk losing a document.
    return True if shows_names or (options.is_table and not numbers) else None


def numbered(first_row: Row) -> str:
    """List columns that have no names by their numbers and their first cells."""
    return listed((f"{number} ({cell[:20]})" for number, cell in enumerate(first_row, 1)), 20)


def _has_known_names(row: Row, options: ReadOptions) -> bool:
    given = {key for key in map(name_key, options.column_names) if key and not key.isdigit()}
    return has_usual_names(row) or not given.isdisjoint(map(name_key, row))


def _recurs(key: str, cells: Counter[str], options: ReadOptions) -> bool:
    """Tell whether a value, or one of the labels in it, stands among some cells."""
    parts = set(map(name_key, split_label(key, options.label_separator))) - {""}
    return any(name_key(part) in parts for cell in cells for part in split_label(cell, options.label_separator))


def _title_count(rows: list[Row], options: ReadOptions, where: str, lines: list[int]) -> int:
    """Count the rows above the header. They are passed over only if they are sparse, and a header surely follows."""
    if options.skip_rows is not None or options.header is False:
        return 0
    top, width, usually_filled = rows[: MOST_TITLE_ROWS + 1], _usual_width(rows), median_high(map(_filled, rows))
    are_sparse = [2 * _filled(row) <= max(usually_filled, 2) for row in top]
    are_titles = [sparse and not _filled(row[width - 1 :]) for sparse, row in zip(are_sparse, top, strict=True)]
    are_above = are_sparse if usually_filled >= 4 else are_titles
    starts = [at for at, row in enumerate(top) if has_usual_names(row)]
    start = min(starts or [at for at, is_above in enumerate(are_above) if not is_above], default=0)
    if not start:
        return 0
    could_start_here = 2 * len(rows[0]) > width
    header_follows = is_header(rows[start:], options) or (options.header and not could_start_here)
    if header_follows and all(are_titles[:start]):
        return start
    has_names = _has_known_names(rows[0], options) or any(is_usual_name(cell, *USUAL_NAMES) for cell in rows[0])
    if not header_follows and (has_names or not are_titles[0] or is_header(rows, options) is False):
        return 0
    doubted = are_titles.index(False) if header_follows else 0
    title, way_out = listed(filter(None, rows[doubted])), f"add {option(skip_rows=lines[start] - 1)}"
    way_out += " if the table starts below"
    if 2 * len(rows[doubted]) > width:
        way_out += f", or {option(skip_rows=lines[doubted] - 1)} if it starts here"
    raise InputError(f"{where} {lines[doubted]}: {title!r} may be a title or a row of the table; {way_out}")


def _header_names(rows: list[Row]) -> list[str]:
    """Take the names from the first row. Where it leaves out a column of row numbers, as R does, that gets none."""
    header, *data = rows
    are_longer = len(header) > 1 and all(len(row) == len(header) + 1 and row[0].isdigit() and row[-1] for row in data)
    has_row_numbers = are_longer and len({row[0] for row in data}) == len(data) > 1
    return [""] * has_row_numbers + [cell.strip() for cell in header]


def _numbers_as_names(rows: list[Row]) -> list[str]:
    """Number the columns, except the empty ones that a trailing delimiter makes."""
    width = _usual_width(rows)
    named = max((at + 1 for row in rows for at, cell in enumerate(row[:width]) if cell.strip()), default=1)
    return [str(number) for number in range(1, named + 1)] + [""] * (width - named)


def _declarations(rows: list[Row]) -> list[Row]:
    """Find Orange's row of types and, unless it is blank, its row of roles. Other files have neither."""
    if len(rows) < 3 or len(rows[0]) < 2 or not all(TYPE.fullmatch(cell.strip()) for cell in rows[1]):
        return []
    lists_values = all(" " in cell.strip() for cell in rows[1])  # each column's, in place of its type
    if not lists_values and not any(TYPE_WORD.fullmatch(cell.strip()) for cell in rows[1]):
        return []
    has_roles = all(ROLE.fullmatch(cell.strip()) for cell in rows[2])
    if has_roles and {"continuous", "discrete", "string", "class", "meta"} & {*rows[1], *rows[2]}:
        return rows[1:3]
    return rows[1:2] if set(rows[1]) <= {"continuous", "discrete", "string", "time"} else []


def _field(name: str, kind: str = "", roles: str = "") -> Field:
    own, kind = Field(name), kind.strip()
    if kind:
        own.kind = KIND_OF_TYPE.get(kind, "categorical")
    if {"c", "class"} & set(roles.split()):
        own.role = "label"
    elif {"m", "meta", "i", "ignore", "w", "weight"} & set(roles.split()):
        own.role = "ignored"
    return own


def _of_one_width(
    batches: Iterator[Rows], names: list[str], last_above: int, where: str, advice: Callable[[], str | None]
) -> Iterator[Rows]:
    """Give the rows below a line, and refuse one that lacks a named column or goes on past the last."""
    width, last_named = len(names), max((at for at, name in enumerate(names) if name), default=0)
    way_out = f"remove the line if it is a note, quote the cells that hold the delimiter, or add {option('delimiter')}"
    if width == 1:
        way_out = (
            f"if each line is one text, add {option(input_format='lines')}, with {option(header=True)} if the first"
            f" names the column; if the first is a title, add {option(skip_rows=last_above or 1)}"
        )
    for rows in batches:
        are_data = (rows.lines > last_above) & (width == 1 or rows.are_filled())  # a lone cell may be an empty text
        are_short = arrays.to_numpy(rows.column(last_named).is_null())
        are_long = rows.are_filled(range(width, rows.cells.num_columns))
        if len(ragged := np.flatnonzero(are_data & (are_short | are_long))):
            cells = counted(len(_cells(rows.take(ragged[:1]))[0]), "cell")
            raise InputError(
                f"{where} {rows.lines[ragged[0]]}: {cells} where the table has {width}; {advice() or way_out}"
            )
        columns = [arrays.as_strings(rows.column(at)) for at in range(width)]
        yield Rows.of(columns, rows.lines).take(np.flatnonzero(are_data))


def _without_repeated_headers(
    batches: Iterator[Rows], names: list[str], where: str, notes: list[str]
) -> Iterator[Rows]:
    """Leave out the rows that hold the names again, as joined files do, and count them in the notes."""
    keys, repeats = list(map(name_key, names)), 0
    for rows in batches:
        if len(found := _rows_of_names(rows, names)):
            for position, row in zip(found, _cells(rows.take(found)), strict=True):
                if list(map(name_key, row)) != keys:
                    cause = "the header comes again in another order"
                    raise InputError(f"{where} {rows.lines[position]}: {cause}; give the joined files apart")
            rows, repeats = rows.take(np.delete(np.arange(len(rows)), found)), repeats + len(found)
        yield rows
    if repeats:
        notes.append(f"{counted(repeats, 'repeat')} of the header passed over")


def _rows_of_names(rows: Rows, names: list[str]) -> Ints:
    """Find the rows that hold these names, in any order."""
    keys, found = set(map(name_key, names)), np.arange(len(rows))
    room = max(len(name.encode()) for name in names) + 8  # for blanks, quotes and a byte-order mark
    for column in rows.strings:
        found = found[arrays.byte_lengths(column)[found] <= room]
    for column in rows.strings:
        if len(found):
            spellings, codes = arrays.encode(arrays.take(column, found))
            found = found[np.array([name_key(cell) in keys for cell in arrays.to_list(spellings)])[codes]]
    return found[[set(map(name_key, row)) == keys for row in _cells(rows.take(found))]]


def _cells(rows: Rows) -> list[Row]:
    """List each row's cells, at the row's own length."""
    columns = (column.to_pylist() for column in rows.strings)
    return [list(row[: len(row) - row.count(None)]) for row in zip(*columns, strict=True)]


def _usual_width(rows: list[Row]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
