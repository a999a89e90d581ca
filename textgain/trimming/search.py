"""Forward, backward and bidirectional subset search over any evaluator of joint gain, and the evaluator of terms."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from textgain._utils import arrays
from textgain._utils.arrays import Csc, Csr, Floats, Ints, random_marks, sequences
from textgain.counts.term_counts import Membership
from textgain.scoring.measures import xlogx
from textgain.scoring.scores import class_weights

SEARCHES = ("forward", "backward", "bidirectional")
TIE = 1e-11  # changes of gain this close are equal


class Subset(Protocol):
    """A set of features, numbered by their own gain, best first. So in a tie the lower number wins."""

    def changes(self, features: Ints) -> Floats:
        """For each feature, how the joint gain would change if it alone were added or dropped."""

    def toggle(self, feature: int) -> None:
        """Add the feature, or drop it."""


class Evaluator(Protocol):
    size: int

    def subset(self, full: bool) -> Subset:
        """The set of all the features, or the empty set."""


class Step(NamedTuple):
    added: bool
    feature: int
    change: float


def search(evaluator: Evaluator, direction: str, k: int | None = None) -> tuple[list[int], list[Step]]:
    """The chosen features and the steps that led there. Forward stops at k at the latest; backward stops at k."""
    if direction == "backward":
        steps = list(_backward(evaluator, k if k is not None and k < evaluator.size else None))
        return sorted(set(range(evaluator.size)) - {step.feature for step in steps}), steps
    steps = list(_forward(evaluator, k, also_drop=direction == "bidirectional"))
    return [step.feature for step in steps if step.added], steps


def _forward(evaluator: Evaluator, k: int | None, also_drop: bool) -> Iterator[Step]:
    chosen, undecided = evaluator.subset(full=False), np.arange(evaluator.size)
    remaining = evaluator.subset(full=True) if also_drop else None
    for _ in range(evaluator.size if k is None else k):
        if not len(undecided):
            return
        gains = chosen.changes(undecided)
        best = int(np.argmax(gains >= gains.max() - TIE))
        if gains[best] <= TIE:
            return
        chosen.toggle(undecided[best])
        yield Step(True, int(undecided[best]), float(gains[best]))
        undecided = np.delete(undecided, best)
        if remaining is not None and len(undecided):
            step = _cheapest(remaining, undecided)
            remaining.toggle(step.feature)
            yield step
            undecided = undecided[undecided != step.feature]


def _backward(evaluator: Evaluator, k: int | None) -> Iterator[Step]:
    subset, kept = evaluator.subset(full=True), np.ones(evaluator.size, bool)
    # While the gain holds, a feature that is needed once stays needed, so one pass from the weakest will do.
    for feature in reversed(range(evaluator.size)):
        if kept.sum() <= (k or 1):
            return
        if subset.changes(np.array([feature]))[0] >= -TIE:
            subset.toggle(feature)
            kept[feature] = False
            yield Step(False, feature, 0.0)
    while k is not None and kept.sum() > k:
        step = _cheapest(subset, np.flatnonzero(kept))
        subset.toggle(step.feature)
        kept[step.feature] = False
        yield step


def _cheapest(subset: Subset, features: Ints) -> Step:
    if subset.changes(features[-1:])[0] >= -TIE:  # the weakest is usually free, and nothing beats that
        return Step(False, int(features[-1]), 0.0)
    changes = subset.changes(features)
    best = np.flatnonzero(changes >= changes.max() - TIE)[-1]
    return Step(False, int(features[best]), float(changes[best]) if changes[best] < -TIE else 0.0)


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
    """A set of terms that only grows.

    Starts empty. A term splits only the parts that hold its documents, so all candidates are judged in one pass.
    """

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
    """A set of terms that only shrinks.

    Starts full. Without a term, each part that has it joins the part that differs from it in that term alone.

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
        signatures = arrays.look_up(self.signatures, held.indices)
        partners = signatures - np.repeat(self.evaluator.marks[features], lengths)
        stamps = np.maximum(*(arrays.look_up(self.stamps, self._slots(keys)) for keys in (signatures, partners)))
        stale = np.flatnonzero(stamps > np.repeat(self.judged[features], lengths))
        self.costs[held.data[stale]] = self._join_costs(signatures[stale], partners[stale])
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

    def _join_costs(self, signatures: Ints, partners: Ints) -> Floats:
        """For each document, its share of the entropy that is added when its part joins the partner, if any."""
        costs = np.zeros(len(signatures))
        ordered = self.sorted_signatures
        joining = np.flatnonzero(ordered.take(np.searchsorted(ordered, partners), mode="clip") == partners)
        if not len(joining):
            return costs
        keys, parts = arrays.distinct(np.concatenate([signatures[joining], partners[joining]]))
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
