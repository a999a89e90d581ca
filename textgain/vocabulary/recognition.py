"""The group columns of a corpus that may be the one that the groups were fitted on.

A vocabulary keeps no documents, so they are recognised by their counts.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from textgain._utils.arrays import Csc, Floats
from textgain._utils.errors import InputError
from textgain._utils.parallel import thread_map
from textgain._utils.wording import option
from textgain.corpus.batch import Batch
from textgain.corpus.labels import Labels
from textgain.counts.dataset import Dataset
from textgain.counts.matrix import TermMatrix, term_matrix
from textgain.counts.term_counts import Membership
from textgain.vocabulary.novelty import Novelty
from textgain.vocabulary.vocabulary import Vocabulary

TELLING_TERMS = 20  # rare terms whose counts fit exactly: new text hardly ever has so many without a misfit
MOST_BY_CHANCE = 0.4  # new text repeats a rare term's count with a probability of at most 1/e

CROSS_FITTED = "{} that the groups were fitted on, so the rows are cross-fitted, and no label leaks into them"


class CutBatch(NamedTuple):
    batch: Batch
    matrix: TermMatrix
    kept: Csc  # its occurrences of the vocabulary's terms


class Recogniser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.known = vocabulary, vocabulary.counts
        self.notes: list[str] = []
        holds_all_words = np.count_nonzero(self.known.frequencies) >= vocabulary.terms_seen
        self._has_every_term = holds_all_words and not vocabulary.tokenizer.phrases
        self._documents, self._frequencies = 0, np.zeros(len(vocabulary), np.int64)
        self._may_be_known, self._novelty = True, Novelty(self.known)

    def values(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Floats]]:
        """Batches are held back only until the corpus proves to be another."""

        def cut(batch: Batch) -> CutBatch:
            matrix = term_matrix(batch.text_column, self.vocabulary.tokenizer)
            return CutBatch(batch, matrix, matrix.restrict(self.known.terms))

        held: list[CutBatch] = []
        for own in thread_map(cut, batches):
            held.append(own)
            self._add(own.matrix, own.kept)
            self._novelty.add(own.kept, Membership.of(own.batch.label_column))
            if not self._may_be_known:
                yield from self._as_new(held)
                held = []
        if held and (values := self._cross_fitted(held)) is not None:
            ends = np.cumsum([len(own.batch) for own in held])
            yield from zip((own.batch for own in held), np.split(values, ends[:-1]), strict=True)
            return
        yield from self._as_new(held)
        if self._repeats_rare_counts() or self._novelty.is_too_low():
            raise InputError(
                "many of these documents are those that the groups were fitted on, but some are new, changed or"
                " repeated, so the rows can neither be cross-fitted nor trusted; transform the training documents as"
                " they were, apart from any new ones, or select again from this corpus"
            )

    def _repeats_rare_counts(self) -> bool:
        """Whether the rarest terms are in just as many documents as in training, far more often than by chance."""
        known = self.known.frequencies
        is_rare = (known > 0) & (known <= min(np.quantile(known, 0.25), self.known.documents / 10))
        if (rare := int(is_rare.sum())) < TELLING_TERMS:
            return False
        margin = 2 / np.sqrt(rare)  # four standard errors
        return bool(np.mean(self._frequencies[is_rare] == known[is_rare]) > MOST_BY_CHANCE + margin)

    def _add(self, matrix: TermMatrix, kept: Csc) -> None:
        self._documents += kept.shape[0]
        self._frequencies += np.diff(kept.indptr)
        has_new_term = self._has_every_term and kept.nnz < matrix.occurrences.nnz
        if has_new_term or self._documents > self.known.documents or (self._frequencies > self.known.frequencies).any():
            self._may_be_known = False

    def _as_new(self, held: list[CutBatch]) -> Iterator[tuple[Batch, Floats]]:
        for own in held:
            yield own.batch, self.vocabulary.grouped(own.kept.tocsr())

    def _cross_fitted(self, held: list[CutBatch]) -> Floats | None:
        """None if these are other documents after all."""
        is_whole = self._documents == self.known.documents
        if not (np.array_equal(self._frequencies, self.known.frequencies) if is_whole else self._is_part()):
            return None
        labels = Labels.concatenate([own.batch.label_column for own in held])
        data = Dataset(TermMatrix.stack([own.matrix for own in held]), Membership.of(labels))
        if self._labels_fit(data):
            self.notes.append(CROSS_FITTED.format("this is the corpus" if is_whole else "this is a part of the corpus"))
            if is_whole and self.vocabulary.tokenizer.phrases:
                data = data.only_real_phrases(self.vocabulary.terms)
            return self.vocabulary.cross_fitted(data)
        if is_whole or self._has_every_term:
            way_out = f"give their labels too, as with {option('label')}"
            if data.membership.classes:
                way_out = "their labels have changed since, so select again from this corpus"
            raise InputError(f"the groups were fitted on these documents, whose rows must be cross-fitted; {way_out}")
        return None

    def _is_part(self) -> bool:
        is_used_up = (self._frequencies == self.known.frequencies) & (self._frequencies > 0)
        return bool(is_used_up.sum() >= TELLING_TERMS) or self._novelty.is_too_low()

    def _labels_fit(self, data: Dataset) -> bool:
        names = set(map(str, data.membership.classes))
        if not names or not names <= set(map(str, self.known.classes)):
            return False
        if data.membership.multilabel and not self.known.multilabel:
            return False
        left = self.known.cells - self._novelty.cells
        return not left.nnz if len(data) == self.known.documents else not (left.data < 0).any()
