"""What the cells under a worksheet's merged ranges hold."""

from typing import Any, NamedTuple

from textgain.corpus.grid import HEAD_ROWS
from textgain.corpus.options import ReadOptions

Rows = list[list[Any]]  # of one length, with "" for an empty cell


class Merge(NamedTuple):
    rows: range
    columns: range


def fill_merges(rows: Rows, merges: list[Merge], skipped: int, options: ReadOptions) -> None:
    """A value fills the rows that its range covers. Across columns it may be only a wide cell or a title."""
    merges = [merge for merge in merges if _holds_a_value(rows, merge)]
    for merge in merges:
        _fill(rows, merge, merge.columns[:1])
    wide = [merge for merge in merges if len(merge.columns) > 1]
    if not wide:
        return
    header = _header_row(rows, merges, skipped, options)
    for merge in wide if options.fills_across_columns else ():
        is_alone_in_its_row = _filled(rows[merge.rows.start]) == {merge.columns.start}
        if merge.rows.start > header and not is_alone_in_its_row:
            _fill(rows, merge, sorted(_filled(rows[header]).intersection(merge.columns)))


def _header_row(rows: Rows, merges: list[Merge], skipped: int, options: ReadOptions) -> int:
    """The first row with several cells. Headings above the columns' own names are emptied on the way."""
    for at in range(skipped, min(skipped + HEAD_ROWS, len(rows) - 1)):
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


def _holds_a_value(rows: Rows, merge: Merge) -> bool:
    row, column = merge.rows.start, merge.columns.start
    return 0 <= row < len(rows) and 0 <= column < len(rows[row]) and rows[row][column] != ""


def _filled(row: list[Any]) -> set[int]:
    return {at for at, value in enumerate(row) if value != ""}


def _fill(rows: Rows, merge: Merge, columns: range | list[int]) -> None:
    value = rows[merge.rows.start][merge.columns.start]
    for row in rows[merge.rows.start : merge.rows.stop]:
        for column in columns:
            row[column] = value
