"""Files, or texts in memory, to batches of documents."""

import os
from collections.abc import Iterator
from typing import Any

from textgain.corpus.batch import Batch
from textgain.corpus.folders import Folder, read_files
from textgain.corpus.memory import memory_batches
from textgain.corpus.options import ReadOptions
from textgain.errors import InputError, counted


class Corpus:
    def __init__(self, path: Any, options: ReadOptions) -> None:
        self.path, self.options, self.notes = os.fspath(path), options, list[str]()

    def batches(self) -> Iterator[Batch]:
        folder, damaged = Folder(self.path), 0
        for batch in read_files(folder.root, folder.files(), self.options):
            damaged += sum("\ufffd" in text for text in batch.texts)
            yield batch
        self.notes = [counted(damaged, "damaged file")] * bool(damaged)
        self.notes += [f"{folder.left_out} left out"] * bool(folder.left_out)


def read_corpus(path: Any, **options: Any) -> Corpus:
    """Open a folder that holds one folder a class."""
    return Corpus(path, ReadOptions(**options))


def as_batches(texts: Any, labels: Any = None, *, labelled: bool = True) -> Iterator[Batch]:
    if isinstance(texts, Corpus):
        return texts.batches()
    if labelled and labels is None:
        raise InputError("selection requires y to be passed, but the target y is None; give one label a text")
    return memory_batches(texts, labels)
