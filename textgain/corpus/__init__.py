"""Files, or texts in memory, to batches of documents."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from textgain.corpus.batch import Batch, Document, Label
from textgain.corpus.census import Census
from textgain.corpus.documents import read_rows
from textgain.corpus.folders import Folder, read_files
from textgain.corpus.formats import open_sheet
from textgain.corpus.frames import is_dask, partition_batches, partitions
from textgain.corpus.layout import find_layout
from textgain.corpus.memory import memory_batches, nltk_batches
from textgain.corpus.options import ReadOptions
from textgain.corpus.streams import name_of
from textgain.errors import InputError, listed
from textgain.files import PathLike


class Corpus:
    """Documents in files. Nothing is read until it is used, and `batches` never holds them all.

    After a pass, `notes` says which columns were taken and what was damaged, empty or left out.
    """

    def __init__(self, paths: Sequence[PathLike], options: ReadOptions, labelled: bool = True) -> None:
        self.paths = [os.fspath(path) for path in paths]
        self.options, self.labelled = options, labelled
        self.name = listed(map(name_of, self.paths)) if len(self.paths) > 1 else "".join(map(name_of, self.paths))
        self.notes: list[str] = []
        self.seen: set[bytes] = set()
        self.check_distinct(self.paths)

    @staticmethod
    def check_distinct(paths: Sequence[PathLike]) -> None:
        real = Counter(Path(os.path.realpath(path)) for path in paths)
        for path, times in real.items():
            if times > 1 or any(parent in real for parent in path.parents):
                raise InputError(f"{path} is given twice, which would count its documents twice; give it once")

    def batches(self, after: "Corpus | None" = None) -> Iterator[Batch]:
        """With `dedupe`, the texts of a corpus that was read before, given as `after`, count as seen."""
        census = Census(self.options, seen=set(after.seen if after else ()))
        self.seen = census.seen
        for path in self.paths:
            yield from (batch for batch in map(census.admit, self.read(path, census)) if batch.texts)
        self.conclude(census)

    def read(self, path: str, census: Census) -> Iterator[Batch]:
        if os.path.isdir(path):
            folder = Folder(path)
            yield from read_files(folder.root, folder.files(self.labelled), self.options)
            census.counts["left out"] += folder.left_out
        else:
            sheet = open_sheet(path, self.options, maybe_plain=not self.labelled)
            yield from read_rows(sheet, find_layout(sheet, self.options, self.labelled), self.options, self.labelled)
            census.remarks += sheet.notes

    def conclude(self, census: Census) -> None:
        only_folders = all(map(os.path.isdir, self.paths))
        census.check(self.name, from_column=self.labelled and not only_folders)
        self.notes = census.notes("file" if only_folders else "document")

    @property
    def texts(self) -> list[Document]:
        """Every text, read into memory."""
        return self._loaded[0]

    @property
    def labels(self) -> list[Label]:
        """Every label: a string, or a tuple of strings where a document has several."""
        return self._loaded[1]

    @cached_property
    def _loaded(self) -> tuple[list[Document], list[Label]]:
        batches = list(self.batches())
        return [text for b in batches for text in b.texts], [label for b in batches for label in b.labels]


def read_corpus(*paths: Any, labelled: bool = True, **options: Any) -> Corpus:
    """Open class folders or files as one corpus; "-" is standard input.

    The options are those of the command: encoding, errors, text, label, header, label_separator,
    label_case, delimiter, quotes, sheet, input_format and dedupe. With `labelled=False`, labels may be absent.

    >>> corpus = read_corpus("corpora/english")
    >>> len(corpus.texts), corpus.labels[0]
    (36, 'cooking')
    """
    given = [path for item in paths for path in ([item] if isinstance(item, str | os.PathLike) else item)]
    return Corpus(given, ReadOptions(**options), labelled)


def as_batches(texts: Any, labels: Any = None, *, labelled: bool = True, after: Any = None) -> Iterator[Batch]:
    """Batches from a Corpus, from an NLTK categorized corpus reader, or from texts with their labels."""
    if is_dask(texts):
        computed = ((part.compute(), own if own is None else own.compute()) for part, own in partitions(texts, labels))
        return (batch for pair in computed for batch in partition_batches(*pair, labelled))
    is_reader = hasattr(type(texts), "fileids") or type(texts).__name__ == "LazyCorpusLoader"
    if not is_reader and not isinstance(texts, Corpus):
        if labelled and labels is None:
            raise InputError("selection requires y to be passed, but the target y is None; give one label a text")
        return memory_batches(texts, labels)
    batches = (
        nltk_batches(texts, labels is None and (labelled or hasattr(texts, "categories")))
        if is_reader
        else texts.batches(after if isinstance(after, Corpus) else None)
    )
    return batches if labels is None else memory_batches((text for b in batches for text in b.texts), labels)
