"""A corpus held whole, with its matrix and its vocabulary: what explain, audit and report look into."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from textgain import arrays
from textgain.arrays import Floats, Ints
from textgain.corpus import as_batches
from textgain.corpus.batch import Batch, strings_of
from textgain.corpus.labels import Label
from textgain.dataset import Dataset
from textgain.methods import Selection
from textgain.results import Results
from textgain.scoring import TERM_SCORES, score_terms
from textgain.selection import keywords_beside, select_from_matrix
from textgain.tally import Shards


class Study:
    def __init__(self, batches: Iterable[Batch], selection: Selection, jobs: int | None = None) -> None:
        self.selection, self.tokenizer, self.jobs = selection, selection.tokenizer, jobs
        self.texts: list[str] = []
        self.labels: list[Label] = []
        self.places: list[str] = []
        self.data = Dataset.of(self._kept(batches), self.tokenizer, jobs)
        self.counts = self.data.counts
        self.vocabulary = select_from_matrix(self.data, selection, jobs)

    @staticmethod
    def of(texts: Any, labels: Any, jobs: int | None = None, **options: Any) -> "Study":
        return Study(as_batches(texts, labels), Selection.of(**options), jobs)

    def _kept(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self.texts += strings_of(batch.text_column).to_pylist()
            self.labels += batch.label_column
            self.places += batch.places()
            yield batch

    @cached_property
    def keywords(self) -> Results:
        return keywords_beside(self.vocabulary, Shards.local([self.counts], self.jobs), self.selection, 20)

    @cached_property
    def scores(self) -> Floats | None:
        """Every term's score, if the method scores terms one by one."""
        method = self.selection.method
        return score_terms(self.counts, method, self.selection.prior) if method in TERM_SCORES else None

    def rows(self, terms: list[str]) -> Ints:
        """Each term's position in the counts, or −1."""
        return arrays.find(arrays.strings(terms), self.counts.terms)

    def documents_with(self, row: int) -> Ints:
        matrix = self.data.matrix.occurrences
        return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]] if row >= 0 else np.zeros(0, int)
