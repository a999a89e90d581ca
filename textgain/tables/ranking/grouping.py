"""Putting a column's values into groups: in two, as CART does, or by significance, as CHAID does.

Each function takes the target's sums for each case's values, and returns a group number for each value.
A value without rows takes no part, and its number means nothing.
"""

import math
from functools import lru_cache

import numpy as np

from textgain._utils.arrays import Floats, Ints, Mask
from textgain.scoring.measures import first_least
from textgain.tables.ranking.thresholds import split_losses
from textgain.tables.reading.targets import Target, numbered_through

MOST_TRIED_IN_FULL = 12  # values: 2,047 ways to cut them in two
MOST_MERGED = 100
BATCH = 2**17  # rows or sums that are worked on at once
LOG_ALPHA = math.log(0.05)


def two_groups(sums: Floats, target: Target, min_leaf: int) -> Ints:
    """Find the best cut in two. Where none is allowed, all the values are in one group."""
    held, groups = target.sizes(sums) > 0, np.zeros(sums.shape[:2], int)
    counts = held.sum(1)
    for case in np.flatnonzero(counts > MOST_TRIED_IN_FULL):
        groups[case, held[case]] = _cut_of_an_ordering(sums[case, held[case]], target, min_leaf)
    for count in set(counts.tolist()).intersection(range(2, MOST_TRIED_IN_FULL + 1)):
        sides = (np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count)) & 1
        for cases in in_steps(np.flatnonzero(counts == count), len(sides) * target.width):
            at = cases[:, None], held[cases].nonzero()[1].reshape(-1, count)
            losses = split_losses(target, target.two_way, sides @ sums[at], sums[at].sum(1, keepdims=True), min_leaf)
            best = sides[first_least(losses)]
            groups[at] = (best ^ best[:, :1]) * np.isfinite(losses).any(1, keepdims=True)
    return groups


def _cut_of_an_ordering(sums: Floats, target: Target, min_leaf: int) -> Ints:
    """Cut one case's values in two. For two classes or a number, the best is among the cuts of one ordering."""
    profiles, options = target.profiles(sums), []
    profiles = profiles[:, profiles.any(0)] if profiles.any() else profiles
    for key in [_main_axis(profiles), *(profiles.T[:MOST_MERGED] if profiles.shape[1] > 2 else ())]:
        order = np.argsort(key, kind="stable")
        along = split_losses(target, target.two_way, np.cumsum(sums[order], 0)[:-1], sums.sum(0), min_leaf)
        options.append((along.min(), np.argsort(order) > along.argmin()))
    loss, side = options[first_least(np.array([loss for loss, _ in options]))]
    return (side ^ side[0]) * np.isfinite(loss)


def merged_groups(sums: Floats, target: Target, ordered: Ints, min_leaf: int) -> tuple[Ints, Floats]:
    """Merge the two most alike until all differ or two are left. Also the log of the Bonferroni multiplier.

    The first `ordered` values of a case are bins of a number, which merge only with their neighbours.
    """
    held = target.sizes(sums) > 0
    groups, counts = _numbered(held), held.sum(1)
    for case in np.flatnonzero(counts > MOST_MERGED):  # merging is cubic in the values, so the most alike are pooled
        order = np.argsort(_main_axis(target.profiles(sums[case, held[case]])), kind="stable")
        groups[case, held[case]] = np.argsort(order) * MOST_MERGED // counts[case]
    sums = grouped(sums, groups)
    alive, at = target.sizes(sums) > 0, np.arange(sums.shape[1])
    # Which groups may merge: neighbouring bins, and an unordered value with any other.
    apart = at - at[:, None]
    may = (apart == 1) | ((at >= ordered[:, None, None]) & (apart > 0))
    log_p = np.full(may.shape, -np.inf)
    for pairs in in_steps(np.argwhere(may & alive[:, None]), target.width):
        cases, one, other = pairs.T
        log_p[cases, one, other] = target.log_p_of_pairs(sums[cases, one], sums[cases, other])
    log_p = np.maximum(log_p, log_p.mT)
    cases = np.arange(len(sums))
    while len(cases := cases[alive[cases].sum(1) > 2]):
        options = log_p[cases]
        # Where all differ, a group that is too small must still join another.
        if (differ := options.max((1, 2)) <= LOG_ALPHA).any():
            is_large = (target.sizes(sums[cases]) >= min_leaf) & differ[:, None]
            options[is_large[:, None] & is_large[..., None]] = -np.inf
            goes_on = options.max((1, 2)) > -np.inf
            cases, options = cases[goes_on], options[goes_on]
        kept, gone = np.sort(np.divmod(first_least(-options.reshape(-1, len(at) ** 2)), len(at)), 0)
        sums[cases, kept] += sums[cases, gone]
        groups[cases] = np.where(groups[cases] == gone[:, None], kept[:, None], groups[cases])
        alive[cases, gone] = False
        is_bin = (gone < ordered[cases])[:, None]
        neighbours = (log_p[cases, kept] > -np.inf) | (log_p[cases, gone] > -np.inf) & is_bin
        neighbours &= alive[cases] & (at != kept[:, None])
        fresh = np.where(neighbours, target.log_p_of_pairs(sums[cases, kept, None], sums[cases]), -np.inf)
        log_p[cases, gone] = log_p[cases, :, gone] = -np.inf
        log_p[cases, kept] = log_p[cases, :, kept] = fresh
    log_ways = list(map(_log_ways, counts.tolist(), alive.sum(1).tolist(), ordered.tolist()))
    return np.take_along_axis(_numbered(alive), groups, 1), np.array(log_ways)


def without_small_groups(sums: Floats, target: Target, min_leaf: int) -> Ints:
    """Put the rare values in one group, and join that to the value that it is most like if it is still small."""
    sizes = target.sizes(sums)
    is_large = sizes >= min_leaf
    groups, is_small = _numbered(is_large), (sizes > 0) & ~is_large
    if not is_small.any():
        return groups
    pool = sums.sum(1, keepdims=True, where=is_small[..., None])
    added = target.loss(sums + pool, target.lead) - target.loss(sums, target.lead)
    nearest = np.take_along_axis(groups, first_least(added, is_large)[:, None], 1)
    return np.where(is_small, np.where(target.sizes(pool) < min_leaf, nearest, is_large.sum(1, keepdims=True)), groups)


def grouped(sums: Floats, groups: Ints) -> Floats:
    size, width = int(groups.max()) + 1, sums.shape[2]
    keys = numbered_through(groups, size)[..., None] * width + np.arange(width)
    totals = np.bincount(keys.ravel(), sums.ravel(), len(sums) * size * width)
    return totals.reshape(-1, size, width).astype(float, copy=False)


def in_steps(lines: Ints, sums_each: int) -> list[Ints]:
    """Take some lines a few at a time, so that the sums made from them stay near BATCH."""
    step = BATCH // sums_each + 1
    return [lines[start : start + step] for start in range(0, len(lines), step)]


def _numbered(chosen: Mask) -> Ints:
    return np.maximum(chosen.cumsum(1) - 1, 0)


@lru_cache(4096)
def _log_ways(values: int, groups: int, ordered: int) -> float:
    """The log of the number of ways to merge the values into so many groups (Kass, 1980)."""
    if groups == 1:
        return 0.0
    if ordered == values:
        return math.log(math.comb(values - 1, groups - 1))
    if ordered:  # bins, and a missing value that may join any
        return math.log(math.comb(values - 2, groups - 2) + groups * math.comb(values - 2, groups - 1))
    if values > 50 * groups:  # the sum below is then its first term, to the last digit
        return values * math.log(groups) - math.lgamma(groups + 1)
    onto = sum((-1) ** empty * math.comb(groups, empty) * (groups - empty) ** values for empty in range(groups))
    return math.log(onto // math.factorial(groups))


def _main_axis(profiles: Floats) -> Floats:
    centred = profiles - profiles.mean(0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
