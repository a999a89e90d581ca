"""The few thresholds of a numeric column that any split rule could choose, for many cases at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from textgain._utils.arrays import Floats, Ints, Mask
from textgain.scoring.measures import ENTROPY, first_least
from textgain.tables.reading.targets import Classes, Target, numbered_through

BINS = 10  # of about equal size, from which CHAID starts
DAY = 24 * 60 * 60
MANY_ROWS, FEW_CLASSES, BLOCK = 20_000, 5, 256


@dataclass(frozen=True)
class Thresholds:
    """For each case, places between two neighbouring values, ascending, with the target's sums around them.

    The last place lies past all the values, and is no cut. A case that has fewer places than others repeats it.
    """

    lows: Floats
    highs: Floats
    below: Floats  # for each place, the sums of the rows below it
    missing: Floats  # the sums of the rows without a value, as one part

    @property
    def present(self) -> Floats:
        return self.below[:, -1:]

    @property
    def is_cut(self) -> Mask:
        return self.lows < self.highs

    @cached_property
    def sums(self) -> Floats:
        """The sums of the bins that the places make, and then of the missing rows."""
        return np.concatenate([self.below[:, :1], self.below[:, 1:] - self.below[:, :-1], self.missing], 1)

    def only(self, places: Ints) -> "Thresholds":
        at = np.arange(len(places))[:, None], _tidied(places, self.lows.shape[1])
        return Thresholds(self.lows[at], self.highs[at], self.below[at], self.missing)

    def deciles(self, target: Target) -> "Thresholds":
        below = target.sizes(self.below)
        tenths = (below[:, None] < _rows_in_tenths(below[:, -1:])[..., None]).sum(-1)
        return self.only(_decile_places(self.is_cut, tenths))

    def cuts(self, case: int, are_dates: bool) -> Floats:
        """One case's midpoints. Between dates, the start of the midpoint's day, minute or second."""
        pairs = zip(self.lows[case].tolist(), self.highs[case].tolist(), strict=True)
        return np.array([_midpoint(low, high, are_dates) for low, high in pairs if low < high])


def _midpoint(low: float, high: float, are_dates: bool) -> float:
    # Fifteen digits turn 0.12599999999999997 back into the 0.126 that it stands for.
    middle = float(f"{low / 2 + high / 2:.15g}")
    cut = middle if low <= middle < high else low
    starts = (cut // seconds * seconds for seconds in ((DAY, 60, 1) if are_dates else ()))
    return next((start for start in starts if start >= low), cut)


def split_losses(target: Target, measure: str, left: Floats, total: Floats, min_leaf: int) -> Floats:
    right = total - left
    allowed = np.minimum(target.sizes(left), target.sizes(right)) >= min_leaf
    return np.where(allowed, target.loss(left, measure) + target.loss(right, measure), np.inf)


def _decile_places(is_cut: Mask, tenths: Ints) -> Ints:
    """Find each case's first cut at or past the places of its tenths, or all its cuts if they are few."""
    cuts, length = np.append(np.flatnonzero(is_cut), -1), is_cut.shape[1]
    starts = np.arange(0, is_cut.size, length)[:, None]
    first, end, found = (cuts[:-1].searchsorted(starts + places) for places in (0, length, tenths))
    found = np.minimum(np.where(end - first < BINS, first + np.arange(BINS - 1), found), end - 1)
    return np.where(first < end, cuts[found] - starts, -1)


def _rows_in_tenths(rows: Ints | Floats) -> Floats:
    return np.arange(1, BINS) * rows / BINS


def least_place(losses: Floats, allowed: Mask) -> Ints:
    """Find each case's first allowed place with the least loss, or −1."""
    return np.where(allowed.any(1), first_least(losses, allowed), -1)[:, None]


def padded(places: list[list[int]]) -> Ints:
    most = max(map(len, places))
    return np.array([own + [-1] * (most - len(own)) for own in places], int)


def find_thresholds(values: Floats, target: Target, measures: Sequence[str], min_leaf: int) -> Thresholds:
    """Find the deciles, and the best places under each measure, with the missing rows apart or on either side."""
    length = values.shape[1]
    if isinstance(target, Classes) and length >= MANY_ROWS and target.width <= FEW_CLASSES:
        cases = zip(values, target.values, strict=True)
        return _stacked([_by_bounds(own, Classes(codes, target.names), measures, min_leaf) for own, codes in cases])
    order, rows = _order(values)
    ascending, target = values.take(order), target.take(order)
    is_edge = np.zeros(values.shape, bool)
    is_edge[:, :-1] = ascending[:, :-1] < ascending[:, 1:]

    def best(arranged: Target, edges: Mask, counted: Ints) -> list[Ints]:
        left = np.arange(1, length)
        allowed = edges[:, :-1] & (left >= min_leaf) & (left <= counted - min_leaf)
        return [least_place(losses, allowed) for losses in arranged.sweep(measures, counted)]

    tenths = np.ceil(_rows_in_tenths(rows)).astype(int) - 1
    places = [_decile_places(is_edge, tenths), *best(target, is_edge, rows)]
    if (missing := length - rows).any():
        missing_first = numbered_through((np.arange(length) + rows) % length, length)
        moved = best(target.take(missing_first), is_edge.take(missing_first), rows + missing)
        places += best(target, is_edge, rows + missing) + [np.maximum(place - missing, -1) for place in moved]
    return _at_edges(ascending, rows, target, np.hstack(places))


def mdl_thresholds(values: Floats, classes: Classes) -> Thresholds:
    order, rows = _order(values)
    present = (own[:count] for own, count in zip(order, rows.flat, strict=True))
    edges = [_mdl_edges(values.take(own), classes.take(own)) for own in present]
    return _at_edges(values.take(order), rows, classes.take(order), padded(edges))


def _mdl_edges(ascending: Floats, classes: Classes) -> list[int]:
    """Cut by Fayyad and Irani's rule, with Weka's penalty: log₂ of the candidate cuts in the interval."""
    edges, intervals = [], [(0, len(ascending))]
    while intervals:
        start, end = intervals.pop()
        candidates = np.flatnonzero(ascending[start:end][:-1] < ascending[start:end][1:])
        if not len(candidates):
            continue
        inside, rows = classes.take(np.arange(start, end)[None]), end - start
        edge = int(candidates[first_least(inside.sweep(["gain"], np.array([[rows]]))[0][0, candidates])])
        (sides,) = inside.sums(np.arange(rows)[None] > edge, 2)
        table = np.vstack([sides.sum(0), sides])
        entropies, kinds = ENTROPY(table), np.count_nonzero(table, axis=1)
        gain = entropies[0] - sides.sum(1) @ entropies[1:] / rows
        delta = math.log2(3 ** int(kinds[0]) - 2) - (kinds * entropies) @ [1, -1, -1]
        if gain > max((math.log2(len(candidates)) + delta) / rows, 0):
            edges.append(start + edge)
            intervals += [(start, start + edge + 1), (start + edge + 1, end)]
    return edges


def _order(values: Floats) -> tuple[Ints, Ints]:
    """The flat positions of each case's rows by value, with the missing ones last; and how many have a value."""
    missing, length = np.isnan(values), values.shape[1]
    order = numbered_through(np.argsort(np.fmin(values, np.inf)), length)  # NaN would turn off the vectorised sort
    if missing.any():  # which may now stand among infinite values
        order = order.take(numbered_through(np.argsort(missing.take(order), kind="stable"), length))
    return order, length - missing.sum(1, keepdims=True)


def _tidied(places: Ints, count: int) -> Ints:
    """Sort each case's places, drop repeats and −1, and fill up with the last of the `count` places."""
    last = count - 1
    places = np.sort(np.column_stack([places % count, np.full(len(places), last)]))
    places[:, 1:][places[:, 1:] == places[:, :-1]] = last
    places.sort()
    return places[:, : (places < last).sum(1).max() + 1]


def _at_edges(ascending: Floats, rows: Ints, target: Target, places: Ints) -> Thresholds:
    cases, length = ascending.shape
    edges = _tidied(places, length)
    sizes = np.diff(np.minimum(edges + 1, rows), prepend=0, append=length)
    parts = np.repeat(np.tile(np.arange(sizes.shape[1]), cases), sizes.ravel())
    sums = target.sums(parts.reshape(cases, length), sizes.shape[1])
    lows, highs = (ascending.take(numbered_through(at, length)) for at in (edges, np.minimum(edges + 1, length - 1)))
    return Thresholds(lows, highs, sums[:, :-1].cumsum(1), sums[:, -1:])


def _stacked(cases: list[Thresholds]) -> Thresholds:
    places = np.arange(max(len(own.lows) for own in cases))
    filled = ([part.take(places, 0, mode="clip") for part in (own.lows, own.highs, own.below)] for own in cases)
    lows, highs, below = map(np.array, zip(*filled, strict=True))
    return Thresholds(lows, highs, below, np.array([own.missing for own in cases]))


def _by_bounds(values: Floats, classes: Classes, measures: Sequence[str], min_leaf: int) -> Thresholds:
    """Find one case's thresholds without trying every cut: sort each class alone, and look where the best can lie.

    Between two points of a coarse grid the class counts stay inside a box. The loss is concave in them, so
    no cut in there beats the box's best corner, and most boxes lose to a point of the grid.
    """
    runs = [values.compress(classes.values == at) for at in range(classes.width)]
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
    tenths = _rows_in_tenths(present.sum())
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
    points = np.unique(np.concatenate([grid, *inside]))
    points = points if len(points) else np.array([np.inf])
    below, nexts = counts(points), np.full(len(points), np.nan)
    for run, at in zip(runs, below.T, strict=True):
        goes_on = at < len(run)
        nexts[goes_on] = np.fmin(nexts[goes_on], run[at[goes_on]])
    return Thresholds(points, nexts, below * 1.0, missing[None] * 1.0)
