"""Labels that stand in a file of their own, one a line, beside a file of texts.

Blank lines at the end of either file, or in the same place in both, are no documents.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Strings
from textgain._utils.errors import InputError
from textgain._utils.wording import counted, option
from textgain.corpus.formats.lines import line_blocks
from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Block, Sheet, filled_rows
from textgain.corpus.streams import Share, Stream


def with_label_file(texts: Sheet, path: str, options: ReadOptions) -> Sheet:
    """The sheet, with the file's labels as one more column."""
    labels = _read_labels(path, options)
    rows_before = 0  # the block in hand

    def read_and_count(wanted: Sequence[int] | None, share: Share) -> Iterator[Block]:
        nonlocal rows_before
        text_count = 0  # the rows up to the last that holds a text
        for block in texts.read(wanted, share):
            with_text = filled_rows(block) if texts.keeps_blank_lines else range(len(block.numbers))
            if len(with_text):
                text_count = rows_before + int(with_text[-1]) + 1
            if text_count <= len(labels):  # past the labels, the texts are only counted
                yield block
            rows_before += len(block.numbers)
        if not text_count <= len(labels) <= rows_before:
            raise InputError(
                f"{texts.name} holds {counted(text_count, 'text')}, but {path} holds {counted(len(labels), 'label')};"
                f" {option('label_file')} needs one line for each text, and no header"
            )

    def labels_beside(block: Block) -> Strings:
        own = labels[rows_before : rows_before + len(block.numbers)]
        for_blank_lines = arrays.strings([""] * (len(block.numbers) - len(own)))
        return arrays.concatenate([own, for_blank_lines])

    sheet = replace(texts, read=read_and_count, is_divisible=False)
    sheet.label = sheet.add_column("label file", labels_beside, example=labels[0].as_py() if len(labels) else "")
    return sheet.without_blank_rows() if sheet.keeps_blank_lines else sheet


def _read_labels(path: str, options: ReadOptions) -> Strings:
    """The lines, up to the last that is not blank."""
    stream = Stream(path, ReadOptions(encoding=options.encoding, errors=options.errors))
    lines = arrays.concatenate([arrays.strings([]), *(block.strings[0] for block in line_blocks(stream))])
    filled = np.flatnonzero(~arrays.is_blank(lines))
    return lines[: int(filled[-1]) + 1 if len(filled) else 0]
