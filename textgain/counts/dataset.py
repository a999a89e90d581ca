"""A corpus held as one matrix, for the work that counts alone cannot do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textgain._utils.arrays import Csc, Ints
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_map
from textgain.corpus.batch import Batch
from textgain.corpus.labels import Labels
from textgain.counts.matrix import TermMatrix, term_matrix
from textgain.counts.phrases import real_phrases, surviving
from textgain.counts.tally import LocalShards
from textgain.counts.term_counts import Membership, TermCounts
from textgain.tokenize import Tokenizer


@dataclass
class Dataset:
    matrix: TermMatrix
    membership: Membership

    @staticmethod
    def of(batches: Iterable[Batch], tokenizer: Tokenizer, included: Sequence[str] = ()) -> "Dataset":
        def cut(batch: Batch) -> tuple[TermMatrix, Labels]:
            return term_matrix(batch.text_column, tokenizer), batch.label_column

        if not (parts := list(thread_map(cut, batches))):
            raise InputError("there are no documents")
        matrix = TermMatrix.stack([part for part, _ in parts])
        membership = Membership.of(Labels.concatenate([labels for _, labels in parts]))
        if tokenizer.phrases:
            matrix.fingerprints()  # of all the candidates, as a vocabulary will meet them
            wanted = real_phrases(LocalShards([matrix.counts(membership)]), included)
            matrix = matrix.take(surviving(matrix.terms, wanted))
        return Dataset(matrix, membership)

    def __len__(self) -> int:
        return int(self.membership.matrix.shape[0])

    @cached_property
    def presence(self) -> Csc:
        return self.matrix.presence()

    @cached_property
    def counts(self) -> TermCounts:
        return TermCounts.of(self.presence, self.matrix.terms, self.membership, self.matrix.from_tokens)

    def take(self, documents: Ints) -> "Dataset":
        """These documents, with all the terms but only their own classes."""
        labels = self.membership.matrix[documents]
        held = np.unique(labels.indices)
        membership = Membership(labels[:, held], [self.membership.classes[at] for at in held])
        occurrences, fingerprints = self.matrix.occurrences[documents], self.matrix.fingerprints()[documents]
        return Dataset(TermMatrix(occurrences, self.matrix.terms, self.matrix.from_tokens, fingerprints), membership)
