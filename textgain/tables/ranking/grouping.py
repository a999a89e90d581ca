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
    profiles = target.profiles(sums)
    profiles = profiles[:, profiles.any(0)] if profiles.any() else profiles
    keys = [_main_axis(profiles), *(profiles.T[:MOST_MERGED] if profiles.shape[1] > 2 else ())]
    orders = np.argsort(keys, kind="stable")
    lefts = (sums[some].cumsum(1)[:, :-1] for some in in_steps(orders, sums.size))
    losses = np.vstack([split_losses(target, target.two_way, left, sums.sum(0), min_leaf) for left in lefts])
    best = first_least(losses.min(1))
    side = np.argsort(orders[best]) > losses[best].argmin()
    return (side ^ side[0]) * np.isfinite(losses[best]).any()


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
    distance = np.full(may.shape, np.inf)  # −log p, for those pairs

    def compare(*pairs: Ints) -> None:
        for some in in_steps(np.array(pairs).T, target.width):
            case, one, other = some.T
            log_p = target.log_p_of_pairs(sums[case, one], sums[case, other])
            distance[case, one, other] = distance[case, other, one] = -log_p

    compare(*np.nonzero(may & alive[:, None]))
    cases: Ints = np.arange(len(sums))
    while len(cases := cases[alive[cases].sum(1) > 2]):
        kept, gone, least = _nearest(distance[cases])
        if (differ := least >= -LOG_ALPHA).any():  # but a group that is too small must still join another
            is_large = target.sizes(sums[cases[differ]]) >= min_leaf
            options = np.where(is_large[:, None] & is_large[..., None], np.inf, distance[cases[differ]])
            kept[differ], gone[differ], least[differ] = _nearest(options)
            cases, kept, gone = (part[least < np.inf] for part in (cases, kept, gone))
        sums[cases, kept] += sums[cases, gone]
        groups[cases] = np.where(groups[cases] == gone[:, None], kept[:, None], groups[cases])
        is_bin = (gone < ordered[cases])[:, None]
        neighbours = (distance[cases, kept] < np.inf) | (distance[cases, gone] < np.inf) & is_bin
        alive[cases, gone] = False
        distance[cases, gone] = distance[cases, :, gone] = np.inf
        lines, others = np.nonzero(neighbours & alive[cases] & (at != kept[:, None]))
        compare(cases[lines], kept[lines], others)
    log_ways = list(map(_log_ways, counts.tolist(), alive.sum(1).tolist(), ordered.tolist()))
    return np.take_along_axis(_numbered(alive), groups, 1), np.array(log_ways)


def _nearest(distances: Floats) -> tuple[Ints, Ints, Floats]:
    """Find each case's nearest two groups, the lower first, and their distance."""
    one, other = np.divmod(first_least(distances.reshape(len(distances), -1)), distances.shape[1])
    return one, other, distances[np.arange(len(distances)), one, other]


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
