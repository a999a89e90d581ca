"""A source in which each file is one document."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from textgain._utils import limits
from textgain._utils.errors import InputError
from textgain._utils.wording import option
from textgain.corpus.batch import Batch, batched
from textgain.corpus.census import Census
from textgain.corpus.decoding import decode, unreadable
from textgain.corpus.folders import PART_NAME
from textgain.corpus.formats import DECODING, WHOLE_FILES
from textgain.corpus.options import ReadOptions

READ_SIZE = 2**16


@dataclass(frozen=True)
class DocumentFiles:
    root: str
    files: Iterable[tuple[str, str | None]]  # each one's path below the root, and its class

    def batches(self, census: Census) -> Iterator[Batch]:
        def records() -> Iterator[tuple[str, str, str | None]]:
            for path, label in self.files:
                if label is None or census.wants(label):
                    yield path, self._text(self.root + path, census.options), label
                else:
                    census.counts["other classes"] += 1

        census.obeyed.update(DECODING)
        return map(census.admit, batched(records(), self.root))

    @staticmethod
    def _text(path: str, options: ReadOptions) -> str:
        if PART_NAME.match(os.path.basename(path)) and options.input_format != WHOLE_FILES:
            raise InputError(
                f"{path} is named like a part of a table, but lies among other files; remove those, or add"
                f" {option(input_format='text')} if each file is one document"
            )
        return decode(_contents(path), path, options)


def _contents(path: str) -> bytes:
    # A file object would double the time that a folder of short files takes.
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            data = os.read(descriptor, READ_SIZE)
            while more := os.read(descriptor, max(len(data), 1)):
                data += more
                if len(data) > limits.MAX_DOCUMENT:
                    raise limits.too_large(path)
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise unreadable(path, error) from None
