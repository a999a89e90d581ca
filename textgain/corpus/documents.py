"""A sheet's rows to documents."""

import re
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from textgain.corpus.batch import Batch, Label, Record, batched, is_indicator_row
from textgain.corpus.layout import Layout
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Cells, Sheet
from textgain.errors import InputError

QUOTED = r"""'[^'\\]*'|"[^"\\]*\""""
WRITTEN_LIST = re.compile(rf"\[(?:(?:{QUOTED}),? ?)*\]")  # as pandas writes a list into a cell


def read_rows(sheet: Sheet, layout: Layout, options: ReadOptions, labelled: bool) -> Iterator[Batch]:
    def records() -> Iterator[Record]:
        first, joined, column = layout.text[0], len(layout.text) > 1, layout.label
        known: dict[str, Label] = {}  # labels repeat, so each spelling is checked once
        for number, cells in sheet.rows:
            text = cells[first]
            if joined or type(text) is not str:
                text = _text(cells, layout, sheet.place(number))
            if column is None:
                yield number, text, None
                continue
            cell = cells[column]
            label = known.get(cell) if type(cell) is str else None
            if label is None:
                label = _label(cell, options, sheet.place(number))
                if label is None and labelled:
                    raise InputError(f"{sheet.place(number)}: the label is missing; fill it in or remove the row")
                if type(cell) is str:
                    known[cell] = label
            yield number, text, label

    return batched(records(), sheet.place())


def _text(cells: Cells, layout: Layout, place: str) -> Any:
    parts = [cells[at] for at in layout.text if cells[at] is not None]
    if len(parts) == 1 and isinstance(parts[0], list) and all(isinstance(token, str) for token in parts[0]):
        return parts[0]
    if any(isinstance(part, list | dict) for part in parts):
        raise InputError(f"{place}: the text is a nested value; save one record a document, or give another --text")
    return "\n".join(map(str, parts))


def _label(cell: Any, options: ReadOptions, place: str) -> Label:
    if isinstance(cell, str) and WRITTEN_LIST.fullmatch(cell):
        cell = [name[1:-1] for name in re.findall(QUOTED, cell)]
    if cell == []:
        return ()
    if isinstance(cell, list) and is_indicator_row(cell):
        raise InputError(f"{place}: the label is a row of 0 and 1; list the names of the document's classes instead")
    names: list[str] = []
    for part in cell if isinstance(cell, list) else [cell]:
        if isinstance(part, list | dict):
            raise InputError(f"{place}: the label is a nested value; use a string or a list, or give another --label")
        text = "" if part is None else str(part).lower() if isinstance(part, bool) else part
        names += text.split(options.label_separator) if options.label_separator else [text]
    classes = sorted({normalize("NFC", name).strip() for name in names} - {""})
    return tuple(classes) if len(classes) > 1 else next(iter(classes), None)
