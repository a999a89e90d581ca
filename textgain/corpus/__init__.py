"""Files, or texts in memory, to batches of documents.

Reading takes three steps. A reader in `formats` yields Arrow record batches with their line numbers; `layout` picks
their columns and rows; and the `census` checks the labels. Tables share the first two.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Unpack

from textgain._utils.errors import InputError, bad_value
from textgain._utils.files import PathLike
from textgain._utils.settings import built_from, takes
from textgain._utils.wording import as_messages, listed
from textgain.corpus.batch import Batch, Document
from textgain.corpus.census import Census
from textgain.corpus.files import parts_of
from textgain.corpus.labels import Label
from textgain.corpus.layout import Columns
from textgain.corpus.options import ReadOptions, ReadParameters
from textgain.corpus.streams import name_of


class Corpus:
    """Documents in files, as `read_corpus` opens them.

    Nothing is read until it is used. The functions and estimators that take a corpus read it a batch at a time.

    Attributes
    ----------
    texts : list of str
        Every text, read into memory. A document that the file holds as tokens is a list of them.
    labels : list of str or tuple of str
        Every label, read into memory. A document with several classes has a tuple of them.
    notes : list of str
        After a pass: which columns were taken, and what was damaged, empty or left out.
    files : list of str
        Every path that is read.

    Examples
    --------
    >>> corpus = read_corpus("corpora/english")
    >>> sum(map(len, corpus.batches())), sorted(set(corpus.labels))[0]
    (36, 'cooking')
    """

    def __init__(self, paths: Sequence[PathLike], options: ReadOptions, labelled: bool = True) -> None:
        self.paths = [os.fspath(path) for path in paths]
        self.options, self.labelled = options, labelled
        self.name = listed(map(name_of, self.paths)) if len(self.paths) > 1 else "".join(map(name_of, self.paths))
        self.notes: list[str] = []
        self.columns = Columns()
        self.seen: set[bytes] = set()
        self.check_distinct(self.paths)

    @staticmethod
    def check_distinct(paths: Sequence[PathLike]) -> None:
        real = Counter(Path(os.path.realpath(path)) for path in paths)
        for path, times in real.items():
            if times > 1 or any(parent in real for parent in path.parents):
                raise InputError(f"{path} is given twice, which would count its documents twice; give it once")

    @property
    def files(self) -> list[str]:
        """Every path that is read."""
        return [*self.paths, *self.options.label_files]

    def batches(self, after: "Corpus | None" = None, columns: Columns | None = None) -> Iterator[Batch]:
        """Read the documents, a few megabytes at a time.

        Parameters
        ----------
        after : Corpus, optional
            The training corpus, if this is the test. With `dedupe`, its texts count as seen.
        columns : Columns, optional
            Those to take where a file has them and the options name none; by default, those of `after`.

        Returns
        -------
        iterator of Batch
            Each has `texts`, `labels` and `places()`.
        """
        census = Census(self.options, self.labelled, seen=set(after.seen if after else ()))
        self.seen = census.seen
        for part in parts_of(self.paths, census, columns or (after.columns if after else Columns())):
            yield from filter(len, part.batches(census))
        self.conclude(census, is_test=after is not None)

    def conclude(self, census: Census, is_test: bool = False) -> None:
        census.check(self.name, needs_every_class=not is_test)
        self.notes, self.columns = as_messages(census.notes()), census.columns or Columns()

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
        texts, labels = list[Document](), list[Label]()
        for batch in self.batches():
            texts += batch.texts
            labels += batch.labels
        return texts, labels


@takes(ReadOptions)
def read_corpus(
    *paths: PathLike | Iterable[PathLike], labelled: bool = True, **options: Unpack[ReadParameters]
) -> Corpus:
    """Open class folders, folders of part files, or files as one corpus.

    Nothing is read yet, so the `n_jobs` that counts is that of the function that uses the corpus.

    Parameters
    ----------
    *paths : str, path-like or list of those
        Files and folders; "-" is standard input.
    labelled : bool, default=True
        Whether every document needs a label.

    Returns
    -------
    Corpus
        To give in place of texts and labels, or to load through its `texts` and `labels`.

    Examples
    --------
    >>> corpus = read_corpus("corpora/english")
    >>> len(corpus.texts), corpus.labels[0]
    (36, 'cooking')
    """
    return Corpus(list(_each_path(paths)), built_from(ReadOptions, options), labelled)


def _each_path(given: Iterable[object]) -> Iterator[PathLike]:
    for item in given:
        if isinstance(item, str | os.PathLike):
            yield item
        elif isinstance(item, Iterable) and not isinstance(item, bytes):
            yield from _each_path(item)
        else:
            raise bad_value("paths", "strings or Path objects", item)
