"""The ways to split rows on one column, and the four rules that pick among the columns.

A call to NumPy costs as much as the arithmetic on a thousand rows. So the work is done on many *cases* at once, where
a case is one column at one node. The nodes have equally many rows, and the cases stack into one array.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from textgain._utils import arrays, limits
from textgain._utils.arrays import Floats, Ints, Mask
from textgain._utils.errors import InputError
from textgain._utils.parallel import column_map
from textgain.scoring.measures import chi_square_log_p, first_least, ratio, rounded
from textgain.tables.ranking.grouping import BATCH, grouped, merged_groups, two_groups, without_small_groups
from textgain.tables.ranking.thresholds import (
    BINS,
    Thresholds,
    find_thresholds,
    least_place,
    mdl_thresholds,
    padded,
    split_losses,
)
from textgain.tables.reading.table import Column, Values
from textgain.tables.reading.targets import Classes, Quantity, Scores, Target, numbered_through, scores_of

ALPHA = 0.05
ROWS_A_CELL = 32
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
        ends = np.bincount(branches + 1, minlength=self.size + 1).cumsum()  # the rows without a branch come first
        rows = rows[branches.argsort(kind="stable")]
        return [rows[start:end] for start, end in pairwise(ends.tolist())]


@dataclass(frozen=True)
class Categories:
    """For each case, some codes that include all those in use, and their sums."""

    codes: Ints
    sums: Floats


@dataclass(frozen=True)
class Splits:
    """A split for each case."""

    bins: Thresholds | Ints  # the places to cut a number at, or the codes of the categories
    held: Mask  # whether each bin has rows
    branches: Ints
    scores: Scores
    real: Mask  # whether it has several branches, each with the rows of a leaf

    def split(self, case: int, is_date: bool) -> Split:
        if isinstance(self.bins, Thresholds):
            cuts = self.bins.cuts(case, is_date)
            bins = np.minimum(np.arange(self.held.shape[1]), len(cuts) + 1)
        else:
            cuts, bins = None, self.bins[case]
        held = self.held[case]
        return Split(cuts, bins[held], self.branches[case][held], scores_of(self.scores, case))


@dataclass
class Splitter:
    """Finds the splits of some cases, all of numbers or all of categories. Rows are summed once for all the rules."""

    values: Values
    target: Target
    min_leaf: int
    measures: Sequence[str]  # by which numbers may be cut
    mdl: bool

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    def by_value(self) -> Splits:
        """Make a branch for each category, or for each side of the best threshold. Missing has its own.

        A value with fewer rows than a leaf needs shares a branch, so that it does not rule out the column.
        """
        bins = self._best_thresholds() if self.numeric else self._categories
        return self._splits(bins, without_small_groups(bins.sums, self.target, self.min_leaf))

    def _best_thresholds(self) -> Thresholds:
        if self.mdl and isinstance(self.target, Classes):
            found = mdl_thresholds(self.values, self.target)
            return found.only(padded([self._roomy_places(own) for own in self.target.sizes(found.below).tolist()]))
        return self._thresholds.only(self._best(self.target.lead, 0, 0))

    def _roomy_places(self, rows_below: list[float]) -> list[int]:
        """Find the places that leave a leaf's rows on both sides."""
        places, done = [], 0.0
        for place, below in enumerate(rows_below):
            if min(below - done, rows_below[-1] - below) >= self.min_leaf:
                places.append(place)
                done = below
        return places

    def in_two(self) -> Splits:
        if not self.numeric:
            return self._splits(self._categories, two_groups(self._categories.sums, self.target, self.min_leaf))
        measure, missing = self.target.two_way, self._thresholds.missing
        places = self._best(measure, 0, missing)
        if not missing.any():
            return self._cut_at(places, True)
        # The missing rows go alone, or with the high values, or with the low ones.
        options = [np.full_like(places, -1), places, self._best(measure, missing, missing)]
        tried = map(self._cut_at, options, [True, True, False])
        best = np.argmax([np.where(own.real, own.scores[measure], -1) for own in tried], 0)
        return self._cut_at(np.choose(best[:, None], options), best < 2)

    def _cut_at(self, places: Ints, missing_goes_high: Mask | bool) -> Splits:
        found = self._thresholds.only(places)
        branches = np.minimum(np.indices(found.sums.shape[:2])[1], 1)
        branches[:, -1] = missing_goes_high
        return self._splits(found, branches)

    def by_significance(self) -> Splits:
        bins = self._thresholds.deciles(self.target) if self.numeric else self._categories
        ordered = (self.target.sizes(bins.sums[:, :-1]) > 0).sum(1) * self.numeric
        groups, log_ways = merged_groups(bins.sums, self.target, ordered, self.min_leaf)
        splits = self._splits(bins, groups)
        splits.scores["log_p"] += log_ways
        splits.scores["p_value"] = np.exp(np.minimum(splits.scores["log_p"], 0))
        return splits

    def _splits(self, bins: Thresholds | Categories, branches: Ints) -> Splits:
        scores = self.target.scores(grouped(bins.sums, branches))
        real = (scores["intrinsic_value"] > 0) & (scores["smallest"] >= self.min_leaf)
        codes = bins.codes if isinstance(bins, Categories) else bins
        return Splits(codes, self.target.sizes(bins.sums) > 0, branches, scores, real)

    def _best(self, measure: str, extra_left: Floats | int, extra: Floats | int) -> Ints:
        """The place with the least loss, or −1, when some extra rows are counted in."""
        found = self._thresholds
        losses = split_losses(self.target, measure, found.below + extra_left, found.present + extra, self.min_leaf)
        return least_place(losses, found.is_cut & np.isfinite(losses))

    @cached_property
    def _thresholds(self) -> Thresholds:
        return find_thresholds(self.values, self.target, self.measures, self.min_leaf)

    @cached_property
    def _categories(self) -> Categories:
        codes, size = self.values, int(self.values.max()) + 1
        if size <= codes.shape[1]:
            return Categories(np.tile(np.arange(size), (len(codes), 1)), self.target.sums(codes, size))
        parts = np.unique(numbered_through(codes, size).ravel(), return_inverse=True)[1].reshape(codes.shape)
        parts -= parts.min(1, keepdims=True)
        bins = np.zeros((len(codes), parts.max() + 1), int)
        np.put_along_axis(bins, parts, codes, 1)
        return Categories(bins, self.target.sums(parts, bins.shape[1]))


@dataclass
class Candidates:
    """The splits of one kind, for each of some columns at each of some nodes."""

    columns: Mapping[int, Column]
    nodes: int
    found: dict[int, tuple[Splits, int]] = field(default_factory=dict)  # each column's batch, and its first case there

    @property
    def real(self) -> Mask:
        return self._gathered(lambda splits: splits.real)

    def scores(self, name: str) -> Floats:
        return self._gathered(lambda splits: splits.scores[name])

    def _gathered(self, part: Callable[[Splits], np.ndarray]) -> np.ndarray:
        """A line for each node, with a value for each column."""
        found = (self.found[at] for at in self.columns)
        return np.array([part(splits)[first : first + self.nodes] for splits, first in found]).T

    def split(self, column: int, node: int = 0) -> Split:
        splits, first = self.found[column]
        return splits.split(first + node, self.columns[column].is_date)


def find_splits(
    columns: Mapping[int, Column],
    target: Target,
    ways: Sequence[Callable[[Splitter], Splits]],
    mdl: bool,
    rows: Ints | None = None,
    min_leaf: int = 1,
) -> list[Candidates]:
    """Split the columns in each of the ways. `rows` has a line for each node; by default all rows make one node."""
    arrays.reuse_freed_memory()
    target = target.stacked(1) if rows is None else target.take(rows)
    measures = list({target.two_way if way is Splitter.in_two else target.lead for way in ways})

    def split(batch: list[int]) -> list[Splits]:
        parts = [columns[at].values[None] if rows is None else columns[at].values.take(rows) for at in batch]
        values = np.vstack(parts) if batch[1:] else parts[0]
        splitter = Splitter(values, target.stacked(len(batch)) if batch[1:] else target, min_leaf, measures, mdl)
        return [way(splitter) for way in ways]

    batches, nodes = _batches(columns, target), len(target.values)
    candidates = [Candidates(columns, nodes) for _ in ways]
    for batch, by_way in zip(batches, column_map(split, batches, target.values.size), strict=True):
        for own, splits in zip(candidates, by_way, strict=True):
            own.found |= {at: (splits, line * nodes) for line, at in enumerate(batch)}
    return candidates


def _batches(columns: Mapping[int, Column], target: Target) -> list[list[int]]:
    """Deal the columns into batches of one kind, in which the rows and the sums each stay below BATCH."""
    (nodes, rows), batches = target.values.shape, list[list[int]]()
    sizes = {at: BINS if column.numeric else len(column.categories) + 1 for at, column in columns.items()}
    for at in sorted(columns, key=lambda at: (columns[at].numeric, sizes[at])):
        column = columns[at]
        # The rows of a category are only counted, and its many rounds of merging go faster in company.
        row_cells = rows if column.numeric else rows // ROWS_A_CELL
        cells = nodes * max(row_cells, min(rows, sizes[at]) * target.width)
        if isinstance(target, Classes) and not column.numeric and sizes[at] * target.width > limits.MAX_TABLE_CELLS:
            raise InputError(
                f"column {column.name}: its values times the classes exceed {limits.MAX_TABLE_CELLS:,}; remove it"
            )
        if not batches or columns[batches[-1][0]].numeric != column.numeric or (len(batches[-1]) + 1) * cells > BATCH:
            batches.append([])
        batches[-1].append(at)
    return batches


@dataclass(frozen=True)
class Rule:
    """How an algorithm splits a column, and how it picks among the columns."""

    title: str
    split: Callable[[Splitter], Splits]
    measure: Callable[[Target], str]

    def pick(self, found: Candidates, target: Target, alpha: float = ALPHA) -> list[int | None]:
        """Find each node's column to split on, if any is worth it. In a tie, the first wins."""
        if not found.columns:
            return [None] * found.nodes
        measure, gains, real = self.measure(target), found.scores(target.lead), found.real
        if measure == target.relative:  # a high ratio may come from a tiny divisor
            real &= rounded(gains) >= rounded(ratio((gains * real).sum(1), real.sum(1)))[:, None]
        is_test = measure == target.statistic
        best = first_least(found.scores("log_p") if is_test else -found.scores(measure), real)
        # CART goes on through a split that gains nothing, since the next may: as in exclusive or.
        is_worth = real & ((gains > 0) | (self.split is Splitter.in_two))
        if is_test:
            is_worth &= found.scores("p_value") <= alpha
        positions = list(found.columns)
        return [positions[at] if is_worth[node, at] else None for node, at in enumerate(best.tolist())]


RULES = {
    "id3": Rule("ID3", Splitter.by_value, lambda target: target.lead),
    "c45": Rule("C4.5", Splitter.by_value, lambda target: target.relative),
    "cart": Rule("CART", Splitter.in_two, lambda target: target.two_way),
    "chaid": Rule("CHAID", Splitter.by_significance, lambda target: target.statistic),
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
        cuts = int(np.count_nonzero(~np.isnan(np.unique(numbers)))) - 1
        if cuts > MANY_CUTS:
            return len(column.values) - 1
    return cuts
