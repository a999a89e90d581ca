"""The few thresholds of a numeric column that any split rule could choose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from textgain._utils.arrays import Floats, Ints
from textgain.scoring.measures import ENTROPY, first_least
from textgain.tables.reading.targets import Classes, Target

BINS = 10  # of about equal size, from which CHAID starts
DAY = 24 * 60 * 60
MANY_ROWS, FEW_CLASSES, BLOCK = 20_000, 5, 512


@dataclass(frozen=True)
class Thresholds:
    """Places between two neighbouring values, ascending, with the target's sums around them."""

    lows: Floats
    highs: Floats
    below: Floats  # for each place, the sums of the rows below it
    present: Floats  # the sums of the rows that have a value
    missing: Floats

    def cuts(self, places: Ints, are_dates: bool) -> Floats:
        """The midpoints at these places. Between dates, the start of the midpoint's day, minute or second."""
        low, high = self.lows[places], self.highs[places]
        # Fifteen digits turn 0.12599999999999997 back into the 0.126 that it stands for.
        middle = np.array([float(f"{a / 2 + b / 2:.15g}") for a, b in zip(low.tolist(), high.tolist(), strict=True)])
        cuts = np.where((low <= middle) & (middle < high), middle, low)
        for seconds in (1, 60, DAY) if are_dates else ():
            cuts = np.where(cuts // seconds * seconds >= low, cuts // seconds * seconds, cuts)
        return cuts

    def sums(self, places: Ints) -> Floats:
        """The sums of the bins that these places make, and then of the missing rows."""
        return np.vstack(
            [np.diff(np.vstack([0 * self.present, self.below[places], self.present]), axis=0), self.missing]
        )


def split_losses(target: Target, measure: str, left: Floats, total: Floats, min_leaf: int) -> Floats:
    right = total - left
    allowed = np.minimum(target.sizes(left), target.sizes(right)) >= min_leaf
    return np.where(allowed, target.loss(left, measure) + target.loss(right, measure), np.inf)


def decile_places(rows_below: Floats | Ints, rows: int) -> Ints:
    """Find the first place at or past each tenth of the rows, from the number of rows below each place."""
    if len(rows_below) < BINS:
        return np.arange(len(rows_below))
    return np.unique(np.minimum(np.searchsorted(rows_below, np.arange(1, BINS) * rows / BINS), len(rows_below) - 1))


def find_thresholds(values: Floats, target: Target, measures: Sequence[str], min_leaf: int) -> Thresholds:
    """Find the deciles, and the best places under each measure, with the missing rows apart or on either side."""
    if isinstance(target, Classes) and len(values) >= MANY_ROWS and len(target.names) <= FEW_CLASSES:
        return _by_bounds(values, target, measures, min_leaf)
    order, rows = _order(values)
    ascending, missing = values.take(order[:rows]), len(values) - rows
    edges = np.flatnonzero(ascending[:-1] < ascending[1:])
    places = edges[decile_places(edges + 1, rows)].tolist()
    # Each arrangement lists the rows, and says how many missing ones come first.
    arrangements = [(order[:rows], 0), *([(order, 0), (np.roll(order, missing), missing)] if missing else [])]
    for arranged, first in arrangements:
        allowed = edges[(edges + first + 1 >= min_leaf) & (edges + first + 1 <= len(arranged) - min_leaf)]
        if len(allowed):
            places += [allowed[first_least(loss[allowed + first])] for loss in target.take(arranged).sweep(measures)]
    return _at_edges(ascending, target.take(order), places)


def mdl_thresholds(values: Floats, classes: Classes) -> Thresholds:
    """Cut by Fayyad and Irani's rule, with Weka's penalty: log₂ of the candidate cuts in the interval."""
    order, rows = _order(values)
    ascending, classes = values.take(order[:rows]), classes.take(order)
    edges, intervals = [], [(0, rows)]
    while intervals:
        start, end = intervals.pop()
        candidates = np.flatnonzero(ascending[start:end][:-1] < ascending[start:end][1:])
        if not len(candidates):
            continue
        inside, rows = classes.take(slice(start, end)), end - start
        edge = candidates[first_least(inside.sweep(["gain"])[0][candidates])]
        sides = inside.sums(np.arange(rows) > edge, 2)
        table = np.vstack([sides.sum(0), sides])
        entropies, kinds = ENTROPY(table), np.count_nonzero(table, axis=1)
        gain = entropies[0] - sides.sum(1) @ entropies[1:] / rows
        delta = math.log2(3 ** int(kinds[0]) - 2) - (kinds * entropies) @ [1, -1, -1]
        if gain > max((math.log2(len(candidates)) + delta) / rows, 0):
            edges.append(start + edge)
            intervals += [(start, start + edge + 1), (start + edge + 1, end)]
    return _at_edges(ascending, classes, edges)


def _order(values: Floats) -> tuple[Ints, int]:
    """The rows by value, with the missing ones last; and how many have a value."""
    missing = np.isnan(values)
    if not missing.any():
        return np.argsort(values), len(values)
    present = np.flatnonzero(~missing)  # NaN would turn off NumPy's vectorised sort
    return np.concatenate([present[np.argsort(values[present])], np.flatnonzero(missing)]), len(present)


def _at_edges(ascending: Floats, target: Target, places: list[int]) -> Thresholds:
    edges = np.unique(np.array(places, int))
    sizes = np.diff([0, *(edges + 1), len(ascending), len(target.values)])
    sums = target.sums(np.repeat(np.arange(len(sizes)), sizes), len(sizes))
    running = np.cumsum(sums[:-1], 0)
    return Thresholds(ascending[edges], ascending[edges + 1], running[:-1], running[-1], sums[-1])


def _by_bounds(values: Floats, classes: Classes, measures: Sequence[str], min_leaf: int) -> Thresholds:
    """Find the thresholds without a pass over every cut: sort each class alone, and look only where the best can lie.

    Between two points of a coarse grid the class counts stay inside a box. The loss is concave in them, so
    no cut in there beats the box's best corner, and most boxes lose to a point of the grid.
    """
    runs = [values.take(rows) for rows in classes.members]
    for run in runs:
        run.sort()
    present = np.array([run.searchsorted(np.inf, "right") for run in runs])
    missing = np.array(list(map(len, runs))) - present
    runs = [run[:end] for run, end in zip(runs, present, strict=True)]

    def counts(points: Floats, side: Literal["left", "right"] = "right") -> Ints:
        return np.column_stack([run.searchsorted(points, side) for run in runs])

    grid = np.unique(np.concatenate([part for run in runs for part in (run[::BLOCK], run[-1:])]))
    at_grid = counts(grid)
    starts, ends = at_grid[:-1], at_grid[1:].copy()
    tied = np.flatnonzero((ends - starts).max(1, initial=0) > BLOCK)  # a long run of one value is no place to cut
    ends[tied] = counts(grid[1:][tied], "left")
    tenths = np.arange(1, BINS) * present.sum() / BINS
    promising = np.searchsorted(tenths, starts.sum(1), "right") < np.searchsorted(tenths, ends.sum(1), "right")
    promising |= len(grid) <= BINS
    promising[-1:] = True
    corners = np.array(list(product((0, 1), repeat=len(runs))), bool)[:, None]
    arrangements = [(0, present), *([(0, present + missing), (missing, present + missing)] if missing.any() else [])]
    for measure, (first, total) in product(measures, arrangements):
        best = split_losses(classes, measure, at_grid + first, total, min_leaf).min(initial=np.inf)
        bounds = split_losses(classes, measure, np.where(corners, starts, ends) + first, total, 0).min(0)
        promising |= bounds <= best * (1 + 1e-9)
    inside = [
        run[start:end]
        for box in np.flatnonzero(promising)
        for run, start, end in zip(runs, starts[box], ends[box], strict=True)
    ]
    points = np.unique(np.concatenate([grid, *inside]))[:-1]
    below = counts(points)
    nexts = [
        np.append(run[at[at < len(run)]], np.full((at == len(run)).sum(), np.inf))
        for run, at in zip(runs, below.T, strict=True)
    ]
    return Thresholds(points, np.min(nexts, 0), below * 1.0, present * 1.0, missing * 1.0)
