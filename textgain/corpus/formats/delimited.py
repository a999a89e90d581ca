"""CSV and TSV, parsed by Arrow."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from textgain._utils import arrays, limits
from textgain._utils.arrays import Bytes, Ints, Mask, Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.formats.quoting import Dialect, RowBounds, escaped_positions
from textgain.corpus.header import MOST_TITLE_ROWS, with_header
from textgain.corpus.options import ReadOptions
from textgain.corpus.records import Records, Rows, with_nulls
from textgain.corpus.streams import STAND_IN_DELIMITER, Chunk, Stream

DELIMITERS = "\t;|,"  # in a tie, the one that is rarest in prose wins
DELIMITER_LINE = re.compile(rb'"?sep=([ -~\t])"?[\r\n]')  # a hint for Excel
SAMPLE_ROWS = 200
# UTF-8 never uses these bytes, so they can mark what Arrow must not see.
HIDDEN_QUOTE, DROPPED = 0xFF, 0xFE


def read(stream: Stream, usual: str) -> Records:
    hint = DELIMITER_LINE.match(stream.start.data)
    stream.skip_lines(1 if hint else 0)
    delimiter = stream.options.delimiter or (hint[1].decode() if hint else find_delimiter(stream, usual)[0])
    dialect = dialect_of(stream.options, delimiter)
    records = with_header(stream, "line", _batches(stream, dialect), lambda: _better_dialect(stream.latest, dialect))
    return replace(records, delimiter=delimiter)


def dialect_of(options: ReadOptions, delimiter: str) -> Dialect:
    quote = None if options.quotes is False else options.quote_char or '"'
    escape = None if options.escape_char == quote else options.escape_char  # a doubled quote is read anyway
    return Dialect(delimiter if delimiter.isascii() else STAND_IN_DELIMITER, quote, escape)


def find_delimiter(stream: Stream, usual: str) -> tuple[str, float]:
    """Find the delimiter that cuts the most rows into one same number of cells, and the share of such rows."""
    start = stream.start if len(stream.start.line_ends) > 1 else replace(stream.start, is_last=True)

    def agreement(delimiter: str) -> float:
        dialect = dialect_of(stream.options, delimiter)
        readings = [dialect, replace(dialect, quote=None)] if delimiter == "\t" else [dialect]
        return max(float(_are_regular(RowBounds(start, reading), SAMPLE_ROWS).mean()) for reading in readings)

    shares = {delimiter: agreement(delimiter) for delimiter in DELIMITERS if ord(delimiter) in start.data}
    best = max(shares, key=lambda mark: (shares[mark], mark == "\t", mark == usual), default=usual)
    return (best, shares[best]) if shares.get(best, 0) >= 0.5 else (usual, 0)


def _are_regular(rows: RowBounds, most: int | None = None) -> Mask:
    """Tell which filled rows have the commonest width above 1. None does, unless one of the first rows has it."""
    widths = rows.widths[rows.filled][:most]
    is_common = widths == np.bincount(widths[widths > 1], minlength=1).argmax()
    return is_common if is_common[: MOST_TITLE_ROWS + 1].any() else np.zeros(1, bool)


def _batches(stream: Stream, dialect: Dialect) -> Iterator[Rows]:
    are_quotes_trusted = stream.options.quotes is not None or stream.options.quote_char is not None
    widths = np.ones(1, int)
    for chunk in stream.ahead():
        rows = RowBounds(chunk, dialect)
        if len(rows.strays) and not _are_strays_text(rows):
            way_out = _better_dialect(chunk, dialect) or "close it, and double the quotes inside cells"
            raise InputError(
                f"{stream.name}, line {chunk.line_at(rows.strays[0])}: a quote opens a cell and is not closed before"
                f" a delimiter; {way_out}"
            )
        # Blank lines wait for the next chunk, as those that end the file are no rows.
        if not (count := int(rows.filled.max(initial=-1)) + 1):
            stream.take(rows.size if chunk.is_last else 0)
            continue
        try:  # most often the rows are as wide as the last one before, and counting their cells is spared
            widths = np.full(count, widths[-1])
            columns = _parse(rows, widths)
        except pa.ArrowInvalid:
            widths = _widths(rows, count, stream.name)
            columns = _parse(rows, widths)
        stream.take(int(rows.ends[len(widths) - 1]))
        if dialect.delimiter == STAND_IN_DELIMITER != stream.options.delimiter:
            columns = [pc.replace_substring(cells, STAND_IN_DELIMITER, stream.options.delimiter) for cells in columns]
        lines = chunk.line_at(rows.starts[: len(widths)])
        if not are_quotes_trusted:  # the first row of several lines settles that for the file
            line_counts = np.diff(lines, append=chunk.line_at(rows.ends[len(widths) - 1]))
            for row in np.flatnonzero((line_counts > 1) & (widths > 1))[:1]:
                _check_long_row(chunk.data[rows.starts[row] : rows.ends[row]], lines[row], widths[row], stream, dialect)
                are_quotes_trusted = True
        yield Rows.of([with_nulls(cells, widths <= at) for at, cells in enumerate(columns)], lines)


def _are_strays_text(rows: RowBounds) -> bool:
    """Tell whether stray quotes are text. In TSV they are, unless the quotes inside their cells have backslashes."""
    if rows.dialect.delimiter != "\t":
        return False
    return b'\\"' not in rows.chunk.data or len(RowBounds(rows.chunk, replace(rows.dialect, escape="\\")).strays) > 0


def _widths(rows: RowBounds, count: int, name: str) -> Ints:
    """Count the cells in each of the first rows: in as many rows as can be parsed together."""
    widths = rows.widths[:count]
    if len(too_wide := np.flatnonzero(widths > limits.MAX_COLUMNS)):
        line = rows.chunk.line_at(rows.starts[too_wide[0]])
        raise InputError(f"{name}, line {line}: more than {limits.MAX_COLUMNS:,} cells; check {option('delimiter')}")
    # Short rows are filled up to the widest, which must not multiply the size.
    cells = np.maximum.accumulate(widths) * np.arange(1, len(widths) + 1)
    return widths[cells <= rows.size + 10 * limits.MAX_COLUMNS]


def _parse(rows: RowBounds, widths: Ints) -> list[Strings]:
    """Parse the columns of the first rows, which have these numbers of cells."""
    dialect, count = rows.dialect, len(widths)
    data, width = rows.chunk.array, int(widths.max())
    is_edited = len(rows.strays) or len(rows.padding) or dialect.escape == "\\"
    if is_edited:
        data = _with_database_escapes(data) if dialect.escape == "\\" else data.copy()
        data[rows.strays], data[rows.padding] = HIDDEN_QUOTE, DROPPED
    data = data[: rows.ends[count - 1]]
    if widths.min() < width:
        data = np.insert(data, np.repeat(rows.text_ends[:count], width - widths), ord(dialect.delimiter))
    if is_edited:
        data = data[data != DROPPED]
    names = list(map(str, range(width)))
    # A blank line before it keeps Arrow from taking the chunk's first bytes for a byte-order mark.
    if not len(data) or data[0] == 0xEF:
        data = np.insert(data, 0, ord("\n"))
    table = csv.read_csv(
        pa.BufferReader(pa.py_buffer(data.data)),
        # As one block, which spares Arrow a search for the ends of rows.
        csv.ReadOptions(use_threads=False, block_size=len(data) + 2, column_names=names),
        csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            ignore_empty_lines=False,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_binary())),
    )
    columns = [arrays.concatenate(column.chunks)[-count:] for column in table.columns]
    if len(rows.strays):
        columns = [pc.replace_substring(cells, bytes([HIDDEN_QUOTE]), dialect.quote) for cells in columns]
    return [cast(Strings, cells.view(pa.large_string())) for cells in columns]  # the stream has checked the UTF-8


def _with_database_escapes(data: Bytes) -> Bytes:
    r"""Undo the escapes of databases: \n, \r and \t for those characters, and \N for a missing cell."""
    escaped, data = escaped_positions(data, "\\"), data.copy()
    letters = data[escaped]
    for letter, character in zip(b"nrt", b"\n\r\t", strict=True):
        data[escaped[letters == letter]] = character
    nulls = escaped[letters == ord("N")]
    data[nulls] = data[nulls - 1] = DROPPED
    return data


def _better_dialect(chunk: Chunk, dialect: Dialect) -> str | None:
    """Suggest the option under which this chunk is a regular table, if there is one."""

    def is_regular(reading: Dialect) -> bool:
        rows = RowBounds(chunk, reading)
        are_regular = _are_regular(rows)
        is_table = are_regular[are_regular.argmax() :].all()  # below any titles
        return bool(is_table) and (not len(rows.strays) or _are_strays_text(rows))

    if is_regular(dialect):
        return None
    backslash, single_quote = option(escape_char="\\"), option(quote_char="'")
    both = option(quote_char="'", escape_char="\\")
    readings = [
        (replace(dialect, escape="\\"), f"a backslash escapes the next character here, so add {backslash}"),
        (replace(dialect, quote="'"), f"the cells are in single quotes, so add {single_quote}"),
        (
            replace(dialect, quote="'", escape="\\"),
            f"the cells are in single quotes with backslash escapes, so add {both}",
        ),
        (replace(dialect, quote=None), f"if the quotes are only text, add {option(quotes=False)}"),
    ]
    return next((advice for reading, advice in readings if is_regular(reading)), None)


def _check_long_row(row: bytes, first: int, width: int, stream: Stream, dialect: Dialect) -> None:
    """Refuse a row of several lines, from line `first`, where two lone quotes may have swallowed the rows between."""

    def cells_by_line(data: bytes, first: int) -> dict[int, list[bytes]]:
        return {at: line.split(dialect.delimiter.encode()) for at, line in enumerate(data.splitlines(), first) if line}

    def values(cells: list[bytes]) -> set[tuple[int, bytes]]:
        return {(at, cell) for at, cell in [*enumerate(cells), (width - 1, cells[-1])] if cell.strip()}

    lines = cells_by_line(row, first)
    early = cells_by_line(stream.start.data, stream.start.first_line)
    unquoted = {at: cells for at, cells in early.items() if b'"' not in b"".join(cells)}
    wide = [cells for cells in (unquoted | lines).values() if len(cells) >= width]
    times = Counter(value for cells in wide for value in values(cells))

    def is_like_a_row(cells: list[bytes]) -> bool:
        """Prose has commas too, so a line must also repeat a value of its column, as a label does."""
        is_full_tsv = dialect.delimiter == "\t" and len(cells) == width and all(cells)
        return is_full_tsv or (len(cells) >= width and any(times[value] > 1 for value in values(cells)))

    last = max(lines)
    if len(lines[last]) >= width and 2 * sum(map(is_like_a_row, lines.values())) > len(lines):
        raise InputError(
            f"{stream.name}, line {first}: a quoted cell runs to line {last}, but its lines look like whole rows; add"
            f" {option(quotes=True)} if it is one cell, or {option(quotes=False)} if they are rows"
        )
