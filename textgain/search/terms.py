"""Evaluates a set of terms by the gain of the partition of the documents that they make together."""

import numpy as np

from textgain import arrays
from textgain.arrays import Floats, Ints, Sparse, sequences
from textgain.counts import Membership
from textgain.measures import xlogx
from textgain.scoring import class_weights
from textgain.search.subset import TIE, random_marks


class TermGain:
    def __init__(self, presence: Sparse, membership: Membership, prior: str) -> None:
        """`presence` is CSC, documents × candidate terms."""
        self.presence, self.labels, self.multilabel = presence, membership.matrix, membership.multilabel
        self.size, documents = presence.shape[1], presence.shape[0]
        self.marks = random_marks(self.size)
        sizes = np.bincount(self.labels.indices, minlength=self.labels.shape[1])
        self.weights, self.rest_weights = class_weights(sizes, prior), class_weights(documents - sizes, prior)
        self.mass = sizes @ self.weights + self.multilabel * ((documents - sizes) @ self.rest_weights)

    def subset(self, full: bool) -> "TermSubset":
        return TermSubset(self, full)

    def entropies(self, cells: Sparse, sizes: Ints) -> Floats:
        """Each part's share of H(C | partition), from its class counts and its number of documents."""
        parts, mass = arrays.rows_of(cells.indptr), cells.data * self.weights[cells.indices]
        if self.multilabel:  # each label is a yes/no class, and one that a part lacks has no entropy there
            rest = (sizes[parts] - cells.data) * self.rest_weights[cells.indices]
            return np.bincount(parts, xlogx(mass + rest) - xlogx(mass) - xlogx(rest), len(sizes)) / self.mass
        return (xlogx(np.bincount(parts, mass, len(sizes))) - np.bincount(parts, xlogx(mass), len(sizes))) / self.mass

    def count(self, groups: Ints, size: int, documents: Ints) -> tuple[Sparse, Ints]:
        """The class counts and the sizes of groups of documents."""
        members = sequences(groups, np.arange(len(groups) + 1), size).T.tocsr()
        return members @ self.labels[documents], np.diff(members.indptr)


class TermSubset:
    """The empty set, which only grows, or the full one, which only shrinks.

    A term touches only the parts that hold its documents, so all the candidates are judged in one pass.
    """

    def __init__(self, evaluator: TermGain, full: bool) -> None:
        self.evaluator, self.full = evaluator, full
        presence = evaluator.presence
        self.signatures = (
            presence.astype(np.uint64) @ evaluator.marks if full else np.zeros(presence.shape[0], np.uint64)
        )
        self._regroup()

    def changes(self, features: Ints) -> Floats:
        held = self.evaluator.presence[:, features]
        terms, documents = arrays.rows_of(held.indptr), held.indices
        if not self.full:
            mixed = np.flatnonzero((self.entropies > TIE * 1e-3)[self.parts].take(documents))
            terms, documents = terms.take(mixed), documents.take(mixed)
        pairs, groups = arrays.distinct(terms * np.int64(len(self.sizes)) + self.parts.take(documents))
        terms, parts = np.divmod(pairs, len(self.sizes))
        entropies = self.evaluator.entropies
        if self.full:  # each part with the term joins the part that differs from it in that term alone
            wanted = self.keys[parts] - self.evaluator.marks[features[terms]]
            others = arrays.find(arrays.to_arrow(wanted), arrays.to_arrow(self.keys))
            terms, parts, others = terms[others >= 0], parts[others >= 0], others[others >= 0]
            joined = entropies(self.cells[parts] + self.cells[others], self.sizes[parts] + self.sizes[others])
            gains = self.entropies[parts] + self.entropies[others] - joined
        else:
            cells, sizes = self.evaluator.count(groups, len(pairs), documents)
            rest = entropies(self.cells[parts] - cells, self.sizes[parts] - sizes)
            gains = self.entropies[parts] - entropies(cells, sizes) - rest
        return np.bincount(terms, gains, len(features)).astype(float)

    def toggle(self, feature: int) -> None:
        presence, mark = self.evaluator.presence, self.evaluator.marks[feature : feature + 1]
        self.signatures[presence.indices[presence.indptr[feature] : presence.indptr[feature + 1]]] += (
            -mark if self.full else mark
        )
        self._regroup()

    def _regroup(self) -> None:
        self.keys, self.parts = arrays.distinct(self.signatures)
        self.cells, self.sizes = self.evaluator.count(self.parts, len(self.keys), np.arange(len(self.parts)))
        self.entropies = self.evaluator.entropies(self.cells, self.sizes)
