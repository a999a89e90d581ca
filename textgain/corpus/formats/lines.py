"""One document a line: plain, with fastText's `__label__` words, or under the user's pattern."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.errors import InputError
from textgain._utils.wording import listed, option
from textgain.corpus.names import has_usual_names
from textgain.corpus.options import compiled_pattern
from textgain.corpus.sheet import Block, Sheet, blocks_of
from textgain.corpus.streams import Stream

PREFIX = "__label__"
LABEL = re.compile(rf"(?<!\S){PREFIX}(\S*)")


def read_plain(stream: Stream) -> Sheet:
    sheet = Sheet.of_blocks(stream.name, "line", ["text"], line_blocks(_below_header(stream)))
    sheet.keeps_blank_lines = True
    return sheet


def read_fasttext(stream: Stream) -> Sheet:
    def rows() -> Iterator[tuple[int, tuple[str | list[str], str]]]:
        for number, line in numbered_lines(stream):
            words = line.split(None, 1)
            if len(words) == 2 and words[0].startswith(PREFIX) and PREFIX not in words[1]:
                yield number, (words[0].removeprefix(PREFIX), words[1])
            elif words:
                parts = LABEL.split(line)
                yield number, (parts[1::2] or "", "".join(parts[::2]).strip())

    return Sheet.of_blocks(stream.name, "line", ["label", "text"], blocks_of(rows()))


def read_by_pattern(stream: Stream) -> Sheet:
    pattern = compiled_pattern(stream.options.line_pattern or "")

    def rows() -> Iterator[tuple[int, list[str | None]]]:
        for number, line in numbered_lines(_below_header(stream)):
            found = pattern.fullmatch(line)
            if found and number == 1 and stream.options.header is None and has_usual_names(found.groups("")):
                continue  # a header
            if found:
                yield number, list(found.groupdict().values())
            elif line.strip():
                raise InputError(
                    f"{stream.name}, line {number}: {option('line_pattern')} does not match the whole of"
                    f" {listed([line])!r}; correct the pattern or the line"
                )

    return Sheet.of_blocks(stream.name, "line", list(pattern.groupindex), blocks_of(rows()))


def line_blocks(stream: Stream) -> Iterator[Block]:
    """The lines, without their breaks, as one column."""
    for data, offsets, first in stream.line_chunks():
        lines = pc.ascii_rtrim(arrays.strings_at(data, offsets), "\r\n")
        yield Block([lines], np.arange(first, first + len(lines)))


def numbered_lines(stream: Stream) -> Iterator[tuple[int, str]]:
    for block in line_blocks(stream):
        yield from enumerate(arrays.to_list(block.strings[0]), int(block.numbers[0]))


def _below_header(stream: Stream) -> Stream:
    if stream.options.header and stream.start.data:
        stream.skip_lines(1)
    return stream
