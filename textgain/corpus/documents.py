"""A sheet's columns to batches of documents."""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from typing import cast
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.batch import Batch, Document, Texts, as_texts
from textgain.corpus.labels import Label, Labels, label_of, label_parts
from textgain.corpus.layout import Layout, overflow_columns, overflowing
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Block, Cells, Sheet, filled_rows
from textgain.corpus.streams import Share

ITEM = r"""'[^'\\]*'|"[^"\\]*"|-?\d++"""
WRITTEN_LIST = re.compile(rf"\[\s*(?:(?:{ITEM}),?\s*)*\]")  # as pandas writes a list into a cell
FLAGS = {"1": True, "1.0": True, "true": True, "yes": True, "0": False, "0.0": False, "false": False, "no": False}

PlaceOf = Callable[[int], str]  # names a row of the block in hand


def read_rows(sheet: Sheet, layout: Layout, options: ReadOptions, share: Share) -> Iterator[Batch]:
    overflow = overflow_columns(sheet, layout, options)
    wanted = [*layout.text, *layout.label, *overflow]
    if share.number and sheet.unit == "line" and not share.counts_lines:
        sheet.unit = f"part {share.number + 1} of {share.of}, line"
    for block in sheet.blocks(wanted, share):
        columns = dict(zip(wanted, block.columns, strict=True))

        def place_of(row: int, block: Block = block) -> str:
            return sheet.place(block.numbers[row])

        if len(filled := filled_rows(Block([columns[at] for at in overflow], block.numbers))):
            raise overflowing(place_of(filled[0]), layout, overflow)
        texts = _texts([columns[at] for at in layout.text], place_of)
        if len(layout.label) > 1:
            labels = _flagged_labels({sheet.names[at]: columns[at] for at in layout.label}, place_of)
        elif layout.label:
            labels = _labels(columns[layout.label[0]], options, place_of)
        else:
            labels = Labels.repeated(None, len(texts))
        yield from Batch(texts, labels, sheet.place(), block.numbers).divided()


def _texts(columns: list[Cells], place_of: PlaceOf) -> Texts:
    if all(map(_is_strings, columns)):
        strings = cast(list[Strings], columns)
        return strings[0] if len(strings) == 1 else pc.binary_join_element_wise(*strings, arrays.string("\n"))
    rows = zip(*(column if isinstance(column, list) else column.to_pylist() for column in columns), strict=True)
    return as_texts([_document(cells, row, place_of) for row, cells in enumerate(rows)])


def _document(cells: tuple[object, ...], row: int, place_of: PlaceOf) -> Document:
    parts = [cell for cell in cells if cell]
    if len(parts) == 1 and isinstance(parts[0], list) and all(isinstance(token, str) for token in parts[0]):
        return parts[0]
    if any(isinstance(part, list | dict) for part in parts):
        raise InputError(
            f"{place_of(row)}: the text is a nested value; save one record a document, or give another {option('text')}"
        )
    return "\n".join(map(str, parts))


def _labels(column: Cells, options: ReadOptions, place_of: PlaceOf) -> Labels:
    return _distinct(column).cleaned(lambda cell, row: _label(cell, options, place_of(row)))


def _label(cell: object, options: ReadOptions, place: str) -> Label:
    if isinstance(cell, str) and WRITTEN_LIST.fullmatch(cell) and not options.keeps_labels_whole:
        cell = [name[1:-1] if name[0] in "'\"" else name for name in re.findall(ITEM, cell)]
    if cell == []:
        return ()
    parts = [part for part in label_parts(cell, place, is_cell=True) if part is not None]
    spelled = [str(part).lower() if isinstance(part, bool) else str(part) for part in parts]
    classes = {normalize("NFC", name).strip() for text in spelled for name in options.split_label(text)} - {""}
    return label_of(classes) if classes else None


def _flagged_labels(columns: dict[str, Cells], place_of: PlaceOf) -> Labels:
    """From one column of 0 and 1 for each class. A row with an empty cell among them has no label."""

    def flags(name: str) -> Labels:
        return _distinct(columns[name]).cleaned(lambda cell, row: _flag(cell, name, place_of(row)))

    labels = reduce(_combined, map(flags, columns))
    return labels.map(lambda classes: None if classes is None else label_of(classes))


def _flag(cell: object, name: str, place: str) -> tuple[str, ...] | None:
    key = str(cell).strip().lower()
    if key and key not in FLAGS:
        raise InputError(
            f"{place}: column {name} holds {cell!r}, but with several {option('label')} each holds 0 or 1; give one"
        )
    return None if not key else (name,) if FLAGS[key] else ()


def _combined(first: Labels, second: Labels) -> Labels:
    pairs, codes = arrays.distinct(first.codes * np.int64(len(second.values)) + second.codes)
    both = [(first.values[pair // len(second.values)], second.values[pair % len(second.values)]) for pair in pairs]
    return Labels(codes, [None if None in (one, other) else one + other for one, other in both])


def _distinct(column: Cells) -> Labels:
    if not isinstance(column, list):
        return Labels.of_arrow(column)
    spellings = Labels.of(list(map(repr, column)))  # lists have no hash
    return spellings.cleaned(lambda _, row: column[row])


def _is_strings(column: Cells) -> bool:
    return not isinstance(column, list) and column.type == pa.large_string()
