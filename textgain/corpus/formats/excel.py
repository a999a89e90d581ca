"""One sheet of an xlsx workbook."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from textgain._utils import limits
from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option
from textgain.corpus.decoding import unreadable
from textgain.corpus.formats.merged_cells import Merge, fill_merges
from textgain.corpus.grid import Grid, Slab
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import StoredNumber, blocks_of
from textgain.corpus.streams import CHUNK_BYTES, Stream

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>]*+(?<!/)>')


def read(stream: Stream) -> Grid:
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
        rows = _rows(sheets[0], stream.options) if sheets else []
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot read as xlsx ({error}); open it in a spreadsheet and save it again") from None
    except OSError as error:
        raise unreadable(path, error) from None
    blocks = blocks_of(rows)
    return Grid(path, "row", (Slab(block, np.full(len(block.numbers), len(block.columns))) for block in blocks))


def _rows(sheet: "CalamineSheet", options: ReadOptions) -> Iterable[tuple[int, list[str]]]:
    """With their numbers."""
    top, left = sheet.start or (0, 0)
    skipped = max((options.skip_rows or 0) - top, 0)
    rows = sheet.to_python()
    merges = [
        Merge(range(first_row - top, last_row - top + 1), range(first_column - left, last_column - left + 1))
        for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges or ()
    ]
    fill_merges(rows, merges, skipped, options)
    texts = ([value if type(value) is str else _text(value) for value in values] for values in rows[skipped:])
    return enumerate(texts, top + skipped + 1)


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return str(int(value)) if value.is_integer() else StoredNumber(value)  # a sheet stores the 1 that it shows as 1.0


def _check_size(path: str) -> None:
    """A sheet is loaded as one rectangle around all its cells, so a single far cell can take gigabytes."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK:
            raise InputError(f"{path}: it unpacks to over {limits.MAX_WORKBOOK >> 30} GiB; save it as CSV")
        for member in archive.infolist():
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                width, height = _extent(_pieces(archive, member))
                if width * height > limits.MAX_EMPTY_CELLS + member.file_size:
                    raise InputError(
                        f"{path}: a sheet is nearly empty, but has cells as far as row {height:,} and column"
                        f" {width:,}; delete the stray cells outside the table (Ctrl+End finds the corner)"
                    )


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(member) as file:
        tail = b""
        while data := file.read(CHUNK_BYTES):
            yield tail + data
            tail = data[-200:]  # a tag may be cut in two


def _extent(pieces: Iterator[bytes]) -> tuple[int, int]:
    width = height = 0
    for piece in pieces:
        if cells := FILLED_CELL.findall(piece):
            width = max(width, *map(_column_number, {letters for letters, _ in cells}))
            height = max(height, int(cells[-1][1]))
    return width, height


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
