"""Forward, backward and bidirectional subset search, over any evaluator of joint gain."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from textgain._utils.arrays import Floats, Ints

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
