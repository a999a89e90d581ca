"""What a split should explain: classes, or a number. Both are summed over the parts of a split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NotRequired, TypedDict

import numpy as np

from textgain._utils.arrays import Floats, Ints
from textgain.corpus.labels import ClassName
from textgain.scoring import measures
from textgain.scoring.measures import ENTROPY, GINI, Impurity, ratio, reduction


class Summary(TypedDict):
    """What a node of a tree keeps of its rows."""

    prediction: ClassName | float
    counts: NotRequired[dict[ClassName, int]]  # of the classes that have rows


@dataclass(frozen=True)
class Classes:
    """A target of classes. The sums of some rows are their counts in each class."""

    values: Ints  # a class number for each row
    names: list[ClassName]

    lead = "gain"  # the measure that ranks columns by default
    two_way = "gini_gain"  # CART's
    relative = "gain_ratio"  # C4.5's
    statistic = "chi2"  # CHAID's
    measures = ("gain", "intrinsic_value", "gain_ratio", "gini_gain", "chi2", "p_value")

    @cached_property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.values == at) for at in range(len(self.names))]

    def take(self, rows: Ints | slice) -> "Classes":
        return replace(self, values=self.values[rows])

    def sums(self, parts: Ints, size: int) -> Floats:
        """Count the rows of each part in each class."""
        width = len(self.names)
        keys = parts * np.int64(width)
        keys += self.values
        return np.bincount(keys, minlength=size * width).reshape(size, width).astype(float)

    def sizes(self, sums: Floats) -> Floats:
        return sums @ np.ones(sums.shape[-1])  # far faster than a sum along a short last axis

    def loss(self, sums: Floats, measure: str) -> Floats:
        """Each part's impurity, times its rows."""
        impurity = _impurity(measure)
        return impurity.total(self.sizes(impurity.summand(sums)), self.sizes(sums))

    def profiles(self, sums: Floats) -> Floats:
        return ratio(sums, sums.sum(-1, keepdims=True))

    def sweep(self, wanted: Sequence[str]) -> list[Floats]:
        """For each measure, the loss of cutting after the first row, after the second, and so on.

        A row changes one class's count by one, so running sums give every cut, however many the classes.
        """
        totals, rows = np.bincount(self.values), len(self.values)
        by_class = np.argsort(self.values, kind="stable")
        before = np.empty(rows, np.intp)  # the earlier rows of the same class
        before[by_class] = np.concatenate([np.arange(total) for total in totals[totals > 0]])
        after = (totals - 1).take(self.values) - before
        left, losses = np.arange(1.0, rows), list[Floats]()
        for impurity in map(_impurity, wanted):
            steps = np.diff(impurity.summand(np.arange(totals.max() + 1.0)))
            heads, tails = np.cumsum(steps.take(before[:-1])), np.cumsum(steps.take(after[:0:-1]))
            losses.append(impurity.total(heads, left) + impurity.total(tails, left)[::-1])
        return losses

    def scores(self, sums: Floats) -> dict[str, float]:
        """Every measure of a split whose parts have these sums."""
        groups, classes = np.nonzero(sums)
        return self._cell_scores(groups, classes, sums[groups, classes])

    def scores_of_parts(self, parts: Ints, size: int) -> dict[str, float]:
        """Every measure of a split, from each row's part. The parts may be too many for a dense table."""
        width = len(self.names)
        if size * width <= 4 * len(parts):
            return self.scores(self.sums(parts, size))
        keys, cells = np.unique(parts * np.int64(width) + self.values, return_counts=True)
        return self._cell_scores(keys // width, keys % width, cells)

    def _cell_scores(self, groups: Ints, classes: Ints, cells: Floats | Ints) -> dict[str, float]:
        rows = cells.sum()
        sizes, totals = np.bincount(groups, cells), np.bincount(classes, cells)
        gain, gini_gain = (
            float(reduction(impurity(totals), sizes @ impurity.of_groups(groups, cells, sizes) / rows))
            for impurity in (ENTROPY, GINI)
        )
        chi2 = measures.pearson(cells, sizes[groups], totals[classes]) if gain else 0.0
        log_p = measures.chi_square_log_p(chi2, (np.count_nonzero(sizes) - 1) * (np.count_nonzero(totals) - 1))
        return _shared_scores(self.relative, gain, sizes, log_p) | {"gain": gain, "gini_gain": gini_gain, "chi2": chi2}

    def log_p_of_pairs(self, one: Floats, others: Floats) -> Floats:
        """How surely one part differs from each of some others, by chi-square on their two rows."""
        totals, n, m = one + others, one.sum(-1, keepdims=True), others.sum(-1, keepdims=True)
        chi2 = ratio(np.square(one * m - others * n), totals * n * m).sum(-1)
        return measures.chi_square_log_p(chi2, np.count_nonzero(totals, axis=-1) - 1)

    def summary(self) -> Summary:
        counts = np.bincount(self.values)
        found = {self.names[at]: int(counts[at]) for at in np.flatnonzero(counts)}
        return {"prediction": self.names[int(counts.argmax())], "counts": found}


@dataclass(frozen=True)
class Quantity:
    """A numeric target. The sums of some rows are their number, their sum and their sum of squares."""

    values: Floats

    lead = two_way = "variance_reduction"
    relative = "variance_reduction_ratio"
    statistic = "f"
    measures = ("variance_reduction", "f", "p_value")

    @cached_property
    def ranks(self) -> Floats:
        """Each row's rank, where equal values share their mean rank."""
        _, groups, sizes = np.unique(self.values, return_inverse=True, return_counts=True)
        return (np.cumsum(sizes) - sizes / 2)[groups]

    def take(self, rows: Ints | slice) -> "Quantity":
        return Quantity(self.values[rows])

    def sums(self, parts: Ints, size: int) -> Floats:
        """For each part: its rows, and the sums of the values and of their squares, about the overall mean."""
        centred = self.values - self.values.mean()
        return np.column_stack([np.bincount(parts, weights, size) for weights in (None, centred, centred**2)])

    def sizes(self, sums: Floats) -> Floats:
        return sums[..., 0]

    def loss(self, sums: Floats, measure: str = "") -> Floats:
        """Each part's variance, times its rows."""
        return sums[..., 2] - ratio(sums[..., 1] ** 2, sums[..., 0])

    def profiles(self, sums: Floats) -> Floats:
        return ratio(sums[:, 1:2], sums[:, :1])

    def sweep(self, wanted: Sequence[str]) -> list[Floats]:
        centred, left = self.values - self.values.mean(), np.arange(1.0, len(self.values))
        return [centred @ centred - np.cumsum(centred)[:-1] ** 2 * (1 / left + 1 / left[::-1])] * len(wanted)

    def scores_of_parts(self, parts: Ints, size: int) -> dict[str, float]:
        return self.scores(self.sums(parts, size))

    def scores(self, sums: Floats) -> dict[str, float]:
        rows = sums[:, 0].sum()
        total, groups = sums[:, 2].sum(), np.count_nonzero(sums[:, 0])
        between = float(ratio(sums[:, 1] ** 2, sums[:, 0]).sum())
        between = between if groups > 1 and between > measures.NOISE * total else 0.0
        f = float(measures.f_statistic(between, total, groups, rows))
        scores = {"variance_reduction": float(between / rows), "f": f}
        return (
            _shared_scores(self.relative, between / rows, sums[:, 0], measures.f_log_p(f, groups - 1, rows - groups))
            | scores
        )

    def log_p_of_pairs(self, one: Floats, others: Floats) -> Floats:
        both = one + others
        total, rows = self.loss(both), both[..., 0]
        between = np.maximum(total - self.loss(one) - self.loss(others), 0)
        between[between <= measures.NOISE * both[..., 2]] = 0
        return measures.f_log_p(measures.f_statistic(between, total, 2, rows), 1, rows - 2)

    def summary(self) -> Summary:
        return {"prediction": float(self.values.mean())}


Target = Classes | Quantity


def _impurity(measure: str) -> Impurity:
    return GINI if measure == "gini_gain" else ENTROPY


def _shared_scores(relative: str, gain: float, sizes: Floats | Ints, log_p: Floats | float) -> dict[str, float]:
    intrinsic = float(ENTROPY(sizes))
    scores = {"intrinsic_value": intrinsic, relative: float(ratio(gain, intrinsic))}
    return scores | {"p_value": float(np.exp(log_p)), "log_p": float(log_p), "smallest": sizes[sizes > 0].min()}
