"""The ways to split rows on one column, and the four rules that pick among the columns."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.arrays import Floats, Ints
from textgain._utils.errors import InputError
from textgain.scoring.measures import chi_square_log_p, first_least, rounded
from textgain.tables.ranking.grouping import grouped, merged_groups, two_groups, without_small_groups
from textgain.tables.ranking.thresholds import Thresholds, decile_places, find_thresholds, mdl_thresholds, split_losses
from textgain.tables.reading.table import Column, Values
from textgain.tables.reading.targets import Classes, Quantity, Target

ALPHA = 0.05
MANY_CUTS = 5000


@dataclass
class Split:
    """A division of rows into branches, by one column.

    The values fall into bins, and each bin leads to a branch, or to −1 if no row was in it.
    A number's bins lie between the cuts, with one more for missing. A category's bin is its code.
    """

    cuts: Floats | None
    bins: Ints  # those that hold rows, ascending
    branches: Ints  # for each of those
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return int(self.branches.max()) + 1

    def route(self, values: Values) -> Ints:
        bins = values
        if self.cuts is not None:
            bins = np.where(np.isnan(values), len(self.cuts) + 1, np.searchsorted(self.cuts, values))
        at = np.minimum(np.searchsorted(self.bins, bins), len(self.bins) - 1)
        return np.where(self.bins[at] == bins, self.branches[at], -1)

    def divide(self, rows: Ints, values: Values) -> list[Ints]:
        """List the rows that go down each branch. `values` are those of the whole column."""
        branches = self.route(values[rows])
        ends = np.cumsum(np.bincount(branches + 1, minlength=self.size + 1))
        _without_branch, *parts = np.split(rows[np.argsort(branches, kind="stable")], ends[:-1])
        return parts


class Splitter:
    """Finds the splits of one column against the target. The rows are summed once, for all the kinds of split."""

    def __init__(self, column: Column, target: Target, min_leaf: int = 1, measures: Sequence[str] = ()) -> None:
        self.column, self.target, self.min_leaf = column, target, min_leaf
        self.measures = measures or list({target.lead, target.two_way})

    def by_value(self, mdl: bool = False) -> Split:
        """Make a branch for each category, or for each side of the best threshold. Missing has its own.

        A value with fewer rows than a leaf needs shares a branch, so that it does not rule out the column.
        """
        cuts = None
        if not self.column.numeric:
            bins, sums = self._categories
        elif mdl and isinstance(self.target, Classes):
            found = mdl_thresholds(self.column.values, self.target)
            cuts, bins, sums = self._binned(found, self._roomy_places(found))
        else:
            cuts, bins, sums = self._binned(self._thresholds, self._best(self.target.lead, 0, 0))
        return self._split(cuts, bins, sums, without_small_groups(sums, self.target, self.min_leaf))

    def _roomy_places(self, found: Thresholds) -> Ints:
        """Find the places that leave a leaf's rows on both sides."""
        places, done, total = [], 0, self.target.sizes(found.present)
        for place, below in enumerate(self.target.sizes(found.below).tolist()):
            if min(below - done, total - below) >= self.min_leaf:
                places.append(place)
                done = below
        return np.array(places, int)

    def in_two(self) -> Split | None:
        measure = self.target.two_way
        if not self.column.numeric:
            bins, sums = self._categories
            sides = two_groups(sums, self.target, self.min_leaf) if len(bins) > 1 else None
            return None if sides is None else self._split(None, bins, sums, sides)
        found = self._thresholds
        if not found.missing.any():
            return self._split(*self._binned(found, self._best(measure, 0, 0)))
        # The missing rows go alone, or with the high values, or with the low ones.
        options = [self._split(*self._binned(found, np.zeros(0, int)))]
        for side, left in ((1, 0), (0, found.missing)):
            if len(place := self._best(measure, left, found.missing)):
                options.append(self._split(*self._binned(found, place), np.array([0, 1, side])))
        options = [split for split in options if split.scores["smallest"] >= self.min_leaf]
        return max(options, key=lambda split: split.scores[measure], default=None)

    def by_significance(self) -> Split | None:
        if self.column.numeric:
            found, sizes = self._thresholds, self.target.sizes
            cuts, bins, sums = self._binned(found, decile_places(sizes(found.below), int(sizes(found.present))))
        else:
            cuts, (bins, sums) = None, self._categories
        if len(bins) < 2:
            return None
        groups, log_ways = merged_groups(sums, self.target, 0 if cuts is None else len(cuts) + 1, self.min_leaf)
        split = self._split(cuts, bins, sums, groups)
        split.scores["log_p"] += log_ways
        split.scores["p_value"] = math.exp(min(split.scores["log_p"], 0))
        return split

    def _split(self, cuts: Floats | None, bins: Ints, sums: Floats, branches: Ints | None = None) -> Split:
        if branches is None:
            return Split(cuts, bins, np.arange(len(bins)), self.target.scores(sums))
        return Split(cuts, bins, branches, self.target.scores(grouped(sums, branches)))

    def _binned(self, found: Thresholds, places: Ints) -> tuple[Floats, Ints, Floats]:
        return found.cuts(places, self.column.is_date), *self._held(found.sums(places))

    def _held(self, sums: Floats) -> tuple[Ints, Floats]:
        bins = np.flatnonzero(self.target.sizes(sums))
        return bins, sums[bins]

    def _best(self, measure: str, extra_left: Floats | int, extra: Floats | int) -> Ints:
        """The place with the least loss, if there is one, when some extra rows are counted in."""
        found = self._thresholds
        losses = split_losses(self.target, measure, found.below + extra_left, found.present + extra, self.min_leaf)
        return np.array([first_least(losses)] if np.isfinite(losses).any() else [], int)

    @cached_property
    def _thresholds(self) -> Thresholds:
        return find_thresholds(self.column.values, self.target, self.measures, self.min_leaf)

    @cached_property
    def _categories(self) -> tuple[Ints, Floats]:
        """The codes that hold rows, and their sums."""
        codes, size = self.column.values, len(self.column.categories) + 1
        if isinstance(self.target, Classes) and size * len(self.target.names) > limits.MAX_TABLE_CELLS:
            raise InputError(
                f"column {self.column.name}: its values times the classes exceed {limits.MAX_TABLE_CELLS:,}; remove it"
            )
        if size <= len(codes):
            return self._held(self.target.sums(codes, size))
        bins, parts = np.unique(codes, return_inverse=True)
        return bins, self.target.sums(parts, len(bins))


@dataclass(frozen=True)
class Rule:
    """How an algorithm splits a column, and how it picks among the columns."""

    title: str
    split: Callable[[Splitter, bool], Split | None]  # of the column, and whether numbers are cut by MDL
    measure: Callable[[Target], str]
    is_two_way: bool = False

    def pick(self, splits: Mapping[int, Split | None], target: Target, alpha: float = ALPHA) -> int | None:
        """Find the column to split on, if any is worth it. In a tie, the first wins."""
        real = {at: split.scores for at, split in splits.items() if split and split.size > 1}
        if not real:
            return None
        measure = self.measure(target)
        if measure == target.relative:  # a high ratio may come from a tiny divisor
            mean = rounded(np.mean([scores[target.lead] for scores in real.values()]))
            real = {at: scores for at, scores in real.items() if rounded(scores[target.lead]) >= mean}
        is_test = measure == target.statistic
        losses = [scores["log_p"] if is_test else -scores[measure] for scores in real.values()]
        best = list(real)[first_least(np.array(losses))]
        # CART goes on through a split that gains nothing, since the next may: as in exclusive or.
        gains = real[best][target.lead] > 0 or self.is_two_way
        return best if gains and (not is_test or real[best]["p_value"] <= alpha) else None


RULES = {
    "id3": Rule("ID3", Splitter.by_value, lambda target: target.lead),
    "c45": Rule("C4.5", Splitter.by_value, lambda target: target.relative),
    "cart": Rule("CART", lambda splitter, _: splitter.in_two(), lambda target: target.two_way, is_two_way=True),
    "chaid": Rule("CHAID", lambda splitter, _: splitter.by_significance(), lambda target: target.statistic),
}


def allowing_for_the_search(split: Split, column: Column, target: Target) -> Split:
    """Multiply the p-value of a best threshold by the number of tries that the search for it amounts to.

    Neighbouring cuts give nearly the same split. The best of a statistic c over the cuts of n rows is as likely as
    the best of 2 + c·ln n separate tries (Miller and Siegmund, 1982), and never likelier than of all the cuts.
    """
    if split.cuts is None or not len(split.cuts):
        return split
    statistic, freedom = _steady_statistic(split, column, target)
    tries = min(2 + statistic * math.log(len(column.values)), _possible_cuts(column))
    if tries <= 1:
        return split
    log_p = max(split.scores["log_p"], float(chi_square_log_p(statistic, freedom)))
    log_p = min(log_p + len(split.cuts) * math.log(tries), 0)
    return replace(split, scores=split.scores | {"log_p": log_p, "p_value": math.exp(log_p)})


def _steady_statistic(split: Split, column: Column, target: Target) -> tuple[float, int]:
    """Give a statistic and its freedom. Unlike Pearson's and F, it follows χ² even where a branch is one odd row."""
    rows = len(column.values)
    if isinstance(target, Classes):  # G
        return 2 * rows * math.log(2) * split.scores["gain"], (split.size - 1) * (len(target.names) - 1)
    ranks = Quantity(target.ranks)  # Kruskal and Wallis's H
    removed = ranks.scores_of_parts(split.route(column.values), split.size)[ranks.lead]
    return (rows - 1) * removed / ranks.values.var(), split.size - 1


def _possible_cuts(column: Column) -> int:
    """Count the cuts. Past MANY_CUTS, take the most that the rows allow: it matters only to p-values below 1e-50."""
    for numbers in (column.values[: 4 * MANY_CUTS], column.values):
        cuts = int(np.count_nonzero(~np.isnan(arrays.distinct(numbers + 0.0)[0]))) - 1
        if cuts > MANY_CUTS:
            return len(column.values) - 1
    return cuts
