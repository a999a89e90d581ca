"""A corpus held as one matrix, for the work that counts alone cannot do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Ints, random_marks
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
        parts, labels = [], list[Labels]()
        for part, own in thread_map(
            lambda batch: (term_matrix(batch.text_column, tokenizer), batch.label_column), batches
        ):
            parts.append(part)
            labels.append(own)
        if not parts:
            raise InputError("there are no documents")
        data = Dataset(TermMatrix.stack(parts), Membership.of(Labels.concatenate(labels)))
        return data.only_real_phrases(included) if tokenizer.phrases else data

    def only_real_phrases(self, included: Sequence[str]) -> "Dataset":
        wanted = real_phrases(LocalShards([self.counts]), included)
        return Dataset(self.matrix.take(surviving(self.matrix.terms, wanted)), self.membership)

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
        return Dataset(replace(self.matrix, occurrences=self.matrix.occurrences[documents]), membership)

    def fingerprints(self) -> Ints:
        """A number for each document that follows from its set of terms alone; 0 for a document with none."""
        marks = np.empty(len(self.matrix.terms), np.uint64)
        marks[arrays.to_numpy(pc.sort_indices(self.matrix.terms))] = random_marks(len(marks))
        return self.presence.astype(np.uint64) @ marks
