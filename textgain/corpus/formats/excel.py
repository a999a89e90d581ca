"""One sheet of an xlsx workbook."""

import zipfile
from collections.abc import Iterator
from typing import Any

from textgain import limits
from textgain.corpus.decoding import unreadable
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Row, Sheet
from textgain.errors import InputError, listed


def read(path: str, options: ReadOptions) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK:
                raise InputError(f"{path}: it unpacks to over {limits.MAX_WORKBOOK >> 30} GiB; save it as CSV")
        book = CalamineWorkbook.from_path(path)
        titles = [title for title in book.sheet_names if options.sheet in (None, title)]
        sheets = [sheet for title in titles if (sheet := book.get_sheet_by_name(title, load_merged_cells=False)).height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot read as xlsx ({error}); open it in a spreadsheet and save it again") from None
    except OSError as error:
        raise unreadable(path, error) from None
    if len(sheets) > 1 or not titles:
        raise InputError(f"{path}: say which sheet to read; add --sheet with one of: {listed(book.sheet_names)}")

    def rows() -> Iterator[Row]:
        for sheet in sheets:
            for number, values in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
                cells = [value if type(value) is str else _text(value) for value in values]
                if any(map(str.strip, cells)):
                    yield number, cells

    return Sheet(path, "row", rows())


def _text(value: Any) -> str:
    # A spreadsheet stores the 1 that it shows as 1.0.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
