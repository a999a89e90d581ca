"""One document a line: with fastText's `__label__` words, or plain."""

import re
from collections.abc import Iterator

from textgain.corpus.options import ReadOptions
from textgain.corpus.sheet import Row, Sheet
from textgain.corpus.streams import lines_of

PREFIX = "__label__"
LABEL = re.compile(rf"(?<!\S){PREFIX}(\S*)")


def read(name: str, chunks: Iterator[str], options: ReadOptions) -> Sheet:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines_of(chunks, name), 1):
            words = line.split(None, 1)
            if len(words) == 2 and words[0].startswith(PREFIX) and PREFIX not in words[1]:
                yield number, (words[0][len(PREFIX) :], words[1].rstrip("\r\n"))
            elif words:
                parts = LABEL.split(line)
                yield number, (parts[1::2] or None, "".join(parts[::2]).strip())

    return Sheet(name, "line", rows(), ["label", "text"])


def read_plain(name: str, chunks: Iterator[str], options: ReadOptions) -> Sheet:
    lines = enumerate(lines_of(chunks, name), 1)
    return Sheet(name, "line", ((number, [line.rstrip("\r\n")]) for number, line in lines), ["text"])
