"""One sheet of an xlsx workbook."""

import re
import zipfile
from typing import TYPE_CHECKING, NamedTuple

from textgain._utils import limits
from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option
from textgain.corpus.header import SHAPE_ROWS, with_header
from textgain.corpus.options import ReadOptions
from textgain.corpus.records import Records, batches_of
from textgain.corpus.streams import CHUNK_BYTES, Stream, unreadable

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>]*+(?<!/)>')

CellGrid = list[list[object]]  # rows of one length, with "" for an empty cell


class MergedRange(NamedTuple):
    rows: range
    columns: range


def read(stream: Stream) -> Records:
    from python_calamine import CalamineError, CalamineWorkbook

    path = stream.path
    try:
        _check_size(path)
        book = CalamineWorkbook.from_path(path)
        titles = [title for title in book.sheet_names if stream.options.sheet in (None, title)]
        sheets = [sheet for title in titles if (sheet := book.get_sheet_by_name(title, load_merged_cells=True)).height]
        if len(sheets) > 1 or not titles:
            raise InputError(
                f"{path}: say which sheet to read; add {option('sheet')} with one of: {listed(book.sheet_names)}"
            )
        rows, first = _rows(sheets[0], stream.options) if sheets else ([], 1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot read as xlsx ({error}); open it in a spreadsheet and save it again") from None
    except OSError as error:
        raise unreadable(path, error) from None
    records = with_header(stream, "row", batches_of(enumerate(rows, first)))
    for at, own in enumerate(records.fields):
        own.has_stored_numbers = any(type(value := row[at]) is float and not value.is_integer() for row in rows)
    return records


def _rows(sheet: "CalamineSheet", options: ReadOptions) -> tuple[CellGrid, int]:
    """List a sheet's rows, and give the number of the first."""
    top, left = sheet.start or (0, 0)
    skipped = max((options.skip_rows or 0) - top, 0)
    rows: CellGrid = sheet.to_python()  # type: ignore[assignment]
    merges = [
        MergedRange(range(first_row - top, last_row - top + 1), range(first_column - left, last_column - left + 1))
        for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges or ()
    ]
    _fill_merges(rows, merges, skipped, options)
    return rows[skipped:], top + skipped + 1


def _fill_merges(rows: CellGrid, merges: list[MergedRange], skipped: int, options: ReadOptions) -> None:
    """Let a value fill the rows of its range, and in a table also the columns: a wide text is no label."""
    merges = [merge for merge in merges if _holds_a_value(rows, merge)]
    for merge in merges:
        _fill(rows, merge, merge.columns[:1])
    wide = [merge for merge in merges if len(merge.columns) > 1]
    if not wide:
        return
    header = _header_row(rows, merges, skipped, options)
    for merge in wide if options.is_table else ():
        is_alone_in_its_row = _filled(rows[merge.rows.start]) == {merge.columns.start}
        if merge.rows.start > header and not is_alone_in_its_row:
            _fill(rows, merge, sorted(_filled(rows[header]).intersection(merge.columns)))


def _header_row(rows: CellGrid, merges: list[MergedRange], skipped: int, options: ReadOptions) -> int:
    """Find the first row with several cells. Headings above the columns' own names are emptied on the way."""
    for at in range(skipped, min(skipped + SHAPE_ROWS, len(rows) - 1)):
        filled = _filled(rows[at])
        wide = {merge.columns.start for merge in merges if at in merge.rows and len(merge.columns) > 1}
        going_down = {merge.columns.start for merge in merges if at in merge.rows[:-1]}
        if options.header is not False and wide - going_down and going_down and filled <= wide | going_down:
            for column in wide:  # a heading with no name below it is the name
                rows[at + 1][column] = rows[at + 1][column] if rows[at + 1][column] != "" else rows[at][column]
            rows[at] = [""] * len(rows[at])
        elif len(filled) > 1:
            return at
    return len(rows)


def _holds_a_value(rows: CellGrid, merge: MergedRange) -> bool:
    row, column = merge.rows.start, merge.columns.start
    return 0 <= row < len(rows) and 0 <= column < len(rows[row]) and rows[row][column] != ""


def _filled(row: list[object]) -> set[int]:
    return {at for at, value in enumerate(row) if value != ""}


def _fill(rows: CellGrid, merge: MergedRange, columns: range | list[int]) -> None:
    value = rows[merge.rows.start][merge.columns.start]
    for row in rows[merge.rows.start : merge.rows.stop]:
        for column in columns:
            row[column] = value


def _check_size(path: str) -> None:
    """Refuse a workbook that is too large. A sheet is loaded as one rectangle, so one far cell can take gigabytes."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK:
            raise InputError(f"{path}: it unpacks to over {limits.MAX_WORKBOOK >> 30} GiB; save it as CSV")
        for member in archive.infolist():
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                width, height = _extent(archive, member)
                if width * height > limits.MAX_EMPTY_CELLS + member.file_size:
                    raise InputError(
                        f"{path}: a sheet is nearly empty, but has cells as far as row {height:,} and column"
                        f" {width:,}; delete the stray cells outside the table (Ctrl+End finds the corner)"
                    )


def _extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[int, int]:
    width, height, tail = 0, 0, b""
    with archive.open(member) as file:
        while data := file.read(CHUNK_BYTES):
            if cells := FILLED_CELL.findall(tail + data):
                width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                height = max(height, int(cells[-1][1]))
            tail = data[-200:]  # a tag may be cut in two
    return width, height


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
