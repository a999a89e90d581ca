"""Evaluates a set of terms by the gain of the partition of the documents that they make together."""

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Csr, Floats, Ints, random_marks, sequences
from textgain.counts.term_counts import Membership
from textgain.scoring.measures import xlogx
from textgain.scoring.scores import class_weights
from textgain.trimming.search.subset import TIE, Subset


class TermGain:
    def __init__(self, presence: Csc, membership: Membership, prior: str) -> None:
        """`presence` is documents × candidate terms."""
        self.presence, self.labels, self.multilabel = presence, membership.matrix, membership.multilabel
        self.size, documents = presence.shape[1], presence.shape[0]
        self.marks = random_marks(self.size)
        sizes = np.bincount(self.labels.indices, minlength=self.labels.shape[1])
        self.weights, self.rest_weights = class_weights(sizes, prior), class_weights(documents - sizes, prior)
        self.mass = sizes @ self.weights + self.multilabel * ((documents - sizes) @ self.rest_weights)

    def subset(self, full: bool) -> Subset:
        return ShrinkingSubset(self) if full else GrowingSubset(self)

    def documents_with(self, term: int) -> Ints:
        return self.presence.indices[self.presence.indptr[term] : self.presence.indptr[term + 1]]

    def entropies(self, cells: Csr, sizes: Ints) -> Floats:
        """Each part's share of H(C | partition), from its class counts and its number of documents."""
        parts, mass = arrays.rows_of(cells.indptr), cells.data * self.weights[cells.indices]
        if self.multilabel:  # each label is a yes/no class, and one that a part lacks has no entropy there
            rest = (sizes[parts] - cells.data) * self.rest_weights[cells.indices]
            return np.bincount(parts, xlogx(mass + rest) - xlogx(mass) - xlogx(rest), len(sizes)) / self.mass
        return (xlogx(np.bincount(parts, mass, len(sizes))) - np.bincount(parts, xlogx(mass), len(sizes))) / self.mass

    def count(self, groups: Ints, size: int, documents: Ints) -> tuple[Csr, Ints]:
        """The class counts and the sizes of groups of documents."""
        members = arrays.one_hot(groups, size).T.tocsr()
        return members @ self.labels[documents], np.diff(members.indptr)


class GrowingSubset:
    """Starts empty. A term splits only the parts that hold its documents, so all candidates are judged in one pass."""

    def __init__(self, evaluator: TermGain) -> None:
        self.evaluator = evaluator
        self.signatures = np.zeros(evaluator.presence.shape[0], np.uint64)
        self._regroup()

    def changes(self, features: Ints) -> Floats:
        held = self.evaluator.presence[:, features]
        in_mixed_part = np.flatnonzero((self.entropies > TIE * 1e-3)[self.parts].take(held.indices))
        terms, documents = arrays.rows_of(held.indptr).take(in_mixed_part), held.indices.take(in_mixed_part)
        pairs, groups = arrays.distinct(arrays.paired(terms, self.parts.take(documents)))
        terms, parts = arrays.unpaired(pairs)
        cells, sizes = self.evaluator.count(groups, len(pairs), documents)
        with_term = self.evaluator.entropies(cells, sizes)
        without_term = self.evaluator.entropies(self.cells[parts] - cells, self.sizes[parts] - sizes)
        return np.bincount(terms, self.entropies[parts] - with_term - without_term, len(features)).astype(float)

    def toggle(self, feature: int) -> None:
        self.signatures[self.evaluator.documents_with(feature)] += self.evaluator.marks[feature]
        self._regroup()

    def _regroup(self) -> None:
        keys, self.parts = arrays.distinct(self.signatures)
        self.cells, self.sizes = self.evaluator.count(self.parts, len(keys), np.arange(len(self.parts)))
        self.entropies = self.evaluator.entropies(self.cells, self.sizes)


class ShrinkingSubset:
    """Starts full. Without a term, each part that has it joins the part that differs from it in that term alone.

    What each such join would cost is remembered, by the entry of the matrix that it belongs to. A drop changes few
    parts, so few of those costs are worked out again. To tell which, every changed signature stamps a slot of a table.
    """

    def __init__(self, evaluator: TermGain) -> None:
        self.evaluator, presence = evaluator, evaluator.presence
        self.signatures = presence.astype(np.uint64) @ evaluator.marks
        self.order = np.argsort(self.signatures)  # the documents of a part lie side by side
        self.sorted_signatures = self.signatures[self.order]
        self.entries = sparse.csc_array((np.arange(presence.nnz), presence.indices, presence.indptr), presence.shape)
        self.costs = np.zeros(presence.nnz)
        self.drops = 1
        self.stamps = np.ones(2 ** (presence.shape[0].bit_length() + 1), np.int32)  # the drop that last changed a slot
        self.judged = np.zeros(evaluator.size, np.int32)  # for each term, the drop after which its costs were right

    def changes(self, features: Ints) -> Floats:
        held = self.entries[:, features]
        lengths = np.diff(held.indptr)
        own = arrays.look_up(self.signatures, held.indices)
        partners = own - np.repeat(self.evaluator.marks[features], lengths)
        stamps = np.maximum(*(arrays.look_up(self.stamps, self._slots(keys)) for keys in (own, partners)))
        stale = np.flatnonzero(stamps > np.repeat(self.judged[features], lengths))
        self.costs[held.data[stale]] = self._join_costs(own[stale], partners[stale])
        self.judged[features] = self.drops
        costs = arrays.look_up(self.costs, held.data)
        return -sparse.csc_array((costs, held.indices, held.indptr), held.shape).sum(0)

    def toggle(self, feature: int) -> None:
        documents = self.evaluator.documents_with(feature)
        self.drops += 1
        self.stamps[self._slots(self.signatures[documents])] = self.drops
        self.signatures[documents] -= self.evaluator.marks[feature]
        self.stamps[self._slots(self.signatures[documents])] = self.drops
        self.order = self.order[np.argsort(self.signatures[self.order], kind="stable")]  # fast where nearly sorted
        self.sorted_signatures = self.signatures[self.order]

    def _slots(self, signatures: Ints) -> Ints:
        return signatures & np.uint64(len(self.stamps) - 1)

    def _join_costs(self, own: Ints, partners: Ints) -> Floats:
        """For each document, its share of the entropy that is added when its part joins the partner, if any."""
        costs = np.zeros(len(own))
        ordered = self.sorted_signatures
        joining = np.flatnonzero(ordered.take(np.searchsorted(ordered, partners), mode="clip") == partners)
        if not len(joining):
            return costs
        keys, parts = arrays.distinct(np.concatenate([own[joining], partners[joining]]))
        starts = np.searchsorted(ordered, keys)
        sizes = np.searchsorted(ordered, keys, "right") - starts
        members = self.order[np.repeat(starts - arrays.offsets_of(sizes)[:-1], sizes) + np.arange(sizes.sum())]
        cells = sequences(members, arrays.offsets_of(sizes), len(ordered)) @ self.evaluator.labels
        pairs, pair_ids = arrays.distinct(arrays.paired(*np.split(parts, 2)))
        first, second = arrays.unpaired(pairs)
        apart = self.evaluator.entropies(cells, sizes)
        joined = self.evaluator.entropies(cells[first] + cells[second], sizes[first] + sizes[second])
        costs[joining] = ((joined - apart[first] - apart[second]) / sizes[first])[pair_ids]
        return costs
