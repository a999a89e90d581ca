"""What a split should explain: classes, or a number. Both are summed over the parts of a split.

The values of a target may be stacked, with a line for each *case*: some rows that are split by themselves.
Sums then have the axes case, part and sum, and a score has a number for each case.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, TypeAlias, TypedDict

import numpy as np

from textgain._utils.arrays import Floats, Ints, Mask
from textgain.corpus.labels import ClassName
from textgain.scoring import measures
from textgain.scoring.measures import ENTROPY, GINI, Impurity, ratio, reduction

Scores: TypeAlias = dict[str, Floats]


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

    @property
    def width(self) -> int:
        return len(self.names)

    def take(self, rows: Ints) -> "Classes":
        return Classes(self.values.take(rows), self.names)

    def stacked(self, times: int) -> "Classes":
        return Classes(np.tile(self.values, (times, 1)), self.names)

    def sums(self, parts: Ints | Mask, size: int) -> Floats:
        """Count the rows of each part in each class."""
        keys = numbered_through(parts, size)
        keys *= self.width
        keys += self.values
        counts = np.bincount(keys.ravel(), minlength=len(keys) * size * self.width)
        return counts.reshape(-1, size, self.width).astype(float)

    def sizes(self, sums: Floats) -> Floats:
        return measures.row_sums(sums)

    def loss(self, sums: Floats, measure: str) -> Floats:
        """Each part's impurity, times its rows."""
        impurity = _impurity(measure)
        return impurity.total(self.sizes(impurity.summand(sums)), self.sizes(sums))

    def profiles(self, sums: Floats) -> Floats:
        return ratio(sums, sums.sum(-1, keepdims=True))

    def sweep(self, wanted: Sequence[str], rows: Ints) -> list[Floats]:
        """For each measure, the loss of cutting each case's first `rows` after the first, the second, and so on.

        A row changes one class's count by one, so running sums give every cut, however many the classes.
        """
        length = self.values.shape[1]
        sums = self.sums(np.arange(length) >= rows, 2).astype(np.intp)
        totals, counted = sums.sum(1).ravel(), sums[:, 0].ravel()
        by_class = numbered_through(np.argsort(self.values, kind="stable"), length).ravel()
        # The rows of the same class up to each row, and from it on. The latter is 0 or less past the first `rows`.
        so_far = np.empty(self.values.shape, np.intp)
        so_far.ravel()[by_class] = np.arange(1, so_far.size + 1) - np.repeat(np.cumsum(totals) - totals, totals)
        to_come = (counted + 1).take(numbered_through(self.values, self.width)) - so_far
        left, losses = np.arange(1.0, length), list[Floats]()
        for impurity in map(_impurity, wanted):
            steps = np.diff(impurity.summand(np.arange(totals.max() + 1.0)), prepend=0)
            heads = steps.take(so_far[:, :-1]).cumsum(1)
            tails = steps.take(to_come[:, :0:-1], mode="clip").cumsum(1)[:, ::-1]
            losses.append(impurity.total(heads, left) + impurity.total(tails, rows - left))
        return losses

    def scores(self, sums: Floats) -> Scores:
        """Every measure of the splits whose parts have these sums."""
        keys = np.flatnonzero(sums)
        return self._cell_scores(keys, sums.take(keys), *sums.shape[:2])

    def scores_of_parts(self, parts: Ints, size: int) -> dict[str, float]:
        """Every measure of one split, from each row's part. The parts may be too many for a dense table."""
        if size * self.width <= 4 * len(parts):
            return scores_of(self.scores(self.sums(parts[None], size)), 0)
        keys, cells = np.unique(parts * np.int64(self.width) + self.values, return_counts=True)
        return scores_of(self._cell_scores(keys, cells, 1, size), 0)

    def _cell_scores(self, keys: Ints, cells: Floats | Ints, count: int, size: int) -> Scores:
        """Score `count` splits of `size` parts, from the non-zero sums and their flat positions."""
        parts, cases = keys // self.width, keys // (self.width * size)
        classes = keys + (cases - parts) * self.width
        sizes = np.bincount(parts, cells, count * size).reshape(count, -1)
        totals = np.bincount(classes, cells, count * self.width).reshape(count, -1)

        def gain_in(impurity: Impurity) -> Floats:
            within = impurity.of_groups(parts, cells, sizes.ravel()).reshape(count, -1)
            return reduction(impurity(totals), np.vecdot(sizes, within) / sizes.sum(1))

        gain = gain_in(ENTROPY)
        chi2 = np.where(gain, measures.pearson(cells, sizes.take(parts), totals.take(classes), cases), 0)
        log_p = measures.chi_square_log_p(chi2, ((sizes > 0).sum(1) - 1) * ((totals > 0).sum(1) - 1))
        scores = {"gain": gain, "gini_gain": gain_in(GINI), "chi2": chi2}
        return _shared_scores(self.relative, gain, sizes, log_p) | scores

    def log_p_of_pairs(self, one: Floats, others: Floats) -> Floats:
        """How surely one part differs from each of some others, by chi-square on their two rows."""
        totals, n, m = one + others, one.sum(-1, keepdims=True), others.sum(-1, keepdims=True)
        chi2 = ratio(np.square(one * m - others * n), totals * n * m).sum(-1)
        return measures.chi_square_log_p(chi2, np.count_nonzero(totals, axis=-1) - 1)

    def summary(self) -> Summary:
        counts = np.bincount(self.values)
        found = {self.names[at]: counts.item(at) for at in counts.nonzero()[0].tolist()}
        return {"prediction": self.names[int(counts.argmax())], "counts": found}


@dataclass(frozen=True)
class Quantity:
    """A numeric target. The sums of some rows are their number, their sum and their sum of squares."""

    values: Floats

    lead = two_way = "variance_reduction"
    relative = "variance_reduction_ratio"
    statistic = "f"
    measures = ("variance_reduction", "f", "p_value")
    width = 3

    @cached_property
    def ranks(self) -> Floats:
        """Each row's rank, where equal values share their mean rank."""
        _, groups, sizes = np.unique(self.values, return_inverse=True, return_counts=True)
        return (np.cumsum(sizes) - sizes / 2)[groups]

    def take(self, rows: Ints) -> "Quantity":
        return Quantity(self.values.take(rows))

    def stacked(self, times: int) -> "Quantity":
        return Quantity(np.tile(self.values, (times, 1)))

    def sums(self, parts: Ints, size: int) -> Floats:
        """For each part: its rows, and the sums of the values and of their squares, about the case's mean."""
        keys, centred = numbered_through(parts, size), (self.values - self.values.mean(-1, keepdims=True)).ravel()
        sums = [np.bincount(keys.ravel(), weights, len(keys) * size) for weights in (None, centred, centred**2)]
        return np.stack(sums, 1, dtype=float).reshape(-1, size, self.width)

    def sizes(self, sums: Floats) -> Floats:
        return sums[..., 0]

    def loss(self, sums: Floats, measure: str = "") -> Floats:
        """Each part's variance, times its rows."""
        return sums[..., 2] - ratio(sums[..., 1] ** 2, sums[..., 0])

    def profiles(self, sums: Floats) -> Floats:
        return ratio(sums[:, 1:2], sums[:, :1])

    def sweep(self, wanted: Sequence[str], rows: Ints) -> list[Floats]:
        length = self.values.shape[1]
        counts, left = np.arange(length) < rows, np.arange(1.0, length)
        centred = (self.values - ratio((self.values * counts).sum(1, keepdims=True), rows)) * counts
        between = centred.cumsum(1)[:, :-1] ** 2 * (1 / left + 1 / np.maximum(rows - left, 1))
        return [np.square(centred).sum(1, keepdims=True) - between] * len(wanted)

    def scores_of_parts(self, parts: Ints, size: int) -> dict[str, float]:
        return scores_of(self.scores(self.sums(parts[None], size)), 0)

    def scores(self, sums: Floats) -> Scores:
        sizes = self.sizes(sums)
        rows, total, groups = sizes.sum(1), sums[..., 2].sum(1), (sizes > 0).sum(1)
        between = ratio(sums[..., 1] ** 2, sizes).sum(1)
        between = np.where((groups > 1) & (between > measures.NOISE * total), between, 0)
        f = measures.f_statistic(between, total, groups, rows)
        log_p = measures.f_log_p(f, groups - 1, rows - groups)
        return _shared_scores(self.relative, between / rows, sizes, log_p) | {self.lead: between / rows, "f": f}

    def log_p_of_pairs(self, one: Floats, others: Floats) -> Floats:
        both = one + others
        total, rows = self.loss(both), both[..., 0]
        between = np.maximum(total - self.loss(one) - self.loss(others), 0)
        between[between <= measures.NOISE * both[..., 2]] = 0
        return measures.f_log_p(measures.f_statistic(between, total, 2, rows), 1, rows - 2)

    def summary(self) -> Summary:
        return {"prediction": float(self.values.mean())}


Target = Classes | Quantity


def numbered_through(numbers: Ints | Mask, size: int) -> Ints:
    """Make each case's numbers, which are below `size`, follow on from those of the case before."""
    return numbers + np.arange(0, len(numbers) * size, size)[:, None]


def scores_of(scores: Scores, case: int) -> dict[str, float]:
    return {name: values.item(case) for name, values in scores.items()}


def _impurity(measure: str) -> Impurity:
    return GINI if measure == "gini_gain" else ENTROPY


def _shared_scores(relative: str, gain: Floats, sizes: Floats | Ints, log_p: Floats) -> Scores:
    intrinsic = ENTROPY(sizes)
    scores = {"intrinsic_value": intrinsic, relative: ratio(gain, intrinsic)}
    return scores | {"p_value": np.exp(log_p), "log_p": log_p, "smallest": np.where(sizes, sizes, np.inf).min(1)}
