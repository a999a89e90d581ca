"""A matrix on disk, to be read again. Each format states in its head what is known only at the end."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from scipy import sparse

from textgain._utils.results import printable
from textgain.corpus.batch import Batch
from textgain.corpus.labels import Label, classes_of
from textgain.vocabulary.vocabulary import Vocabulary

MatrixBlocks = Iterable[tuple[Batch, sparse.csr_matrix]]


class Block(NamedTuple):
    """A batch without its texts."""

    places: list[str]
    labels: list[Label]
    matrix: sparse.csr_matrix


class Spool:
    def __init__(self, file: IO[bytes], vocabulary: Vocabulary) -> None:
        self._file, self._vocabulary = file, vocabulary
        self._block_count = 0
        self.documents = 0
        self.entries = 0
        self.has_fractions = False
        self.longest_place = 1
        self.labels: dict[Label, None] = {}  # the distinct ones, in order
        self.multilabel = vocabulary.counts.multilabel

    def add(self, batch: Batch, matrix: sparse.csr_matrix) -> None:
        places, distinct_labels = batch.places(), batch.label_column.values
        pickle.dump(Block(places, batch.labels, matrix), self._file)
        self._block_count += 1
        self.documents += len(places)
        self.entries += matrix.nnz
        self.has_fractions |= matrix.dtype.kind == "f"
        self.longest_place = max(self.longest_place, *map(len, places))
        self.labels |= dict.fromkeys(distinct_labels)
        self.multilabel |= any(isinstance(label, tuple) and len(label) != 1 for label in distinct_labels)

    def classes(self) -> list[str]:
        """The vocabulary's come first, so that a training file and a test file agree."""
        seen = [name for label in self.labels for name in classes_of(label)]
        return list(dict.fromkeys(map(str, [*self._vocabulary.counts.classes, *seen])))

    def __iter__(self) -> Iterator[Block]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._block_count))

    def rows(self, template: str, first_column: int) -> Iterator[tuple[str, Label, list[str]]]:
        """Each document's place, label and entries. The template spells an entry from its column and its value."""
        # Values are often 1, so each column's entry for 1 is spelled only once.
        columns = range(first_column, first_column + len(self._vocabulary.column_names))
        ones = np.array([template.format(column, 1) for column in columns], object)
        for places, labels, matrix in self:
            entries = ones[matrix.indices]
            others = np.flatnonzero(matrix.data != 1)
            columns_of_others = (first_column + matrix.indices[others]).tolist()
            entries[others] = list(map(template.format, columns_of_others, matrix.data[others].tolist()))
            rows = (entries[start:end].tolist() for start, end in pairwise(matrix.indptr.tolist()))
            yield from zip(map(printable, places), labels, rows, strict=True)


@contextmanager
def spooled(blocks: MatrixBlocks, vocabulary: Vocabulary, beside: Path) -> Iterator[Spool]:
    with tempfile.TemporaryFile(dir=beside.parent) as file:
        spool = Spool(file, vocabulary)
        for batch, matrix in blocks:
            spool.add(batch, matrix)
        yield spool
