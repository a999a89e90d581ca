"""Putting a column's values into groups: in two, as CART does, or by significance, as CHAID does.

Each function takes the target's sums for the values, and returns a group number for each value.
"""

import math

import numpy as np

from textgain._utils.arrays import Floats, Ints
from textgain.scoring.measures import first_least
from textgain.tables.ranking.thresholds import split_losses
from textgain.tables.reading.targets import Target

MOST_TRIED_IN_FULL = 12  # values: 2,047 ways to cut them in two
MOST_MERGED = 100
LOG_ALPHA = math.log(0.05)


def two_groups(sums: Floats, target: Target, min_leaf: int) -> Ints | None:
    """Find the best cut in two. For two classes or a number, the best is among the cuts of one ordering."""
    profiles, count = target.profiles(sums), len(sums)
    profiles = profiles[:, profiles.any(0)] if profiles.any() else profiles

    def losses(left: Floats) -> Floats:
        return split_losses(target, target.two_way, left, sums.sum(0), min_leaf)

    if count <= MOST_TRIED_IN_FULL:
        sides = (np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count)) & 1
        found = losses(sides @ sums)
        options = [(found.min(), sides[first_least(found)])]
    else:
        options = []
        for key in [_main_axis(profiles), *(profiles.T[:MOST_MERGED] if profiles.shape[1] > 2 else ())]:
            order = np.argsort(key, kind="stable")
            along = losses(np.cumsum(sums[order], 0)[:-1])
            options.append((along.min(), (np.argsort(order) > along.argmin()) * 1))
    loss, side = options[first_least(np.array([loss for loss, _ in options]))]
    return None if np.isinf(loss) else side ^ side[0]


def merged_groups(sums: Floats, target: Target, ordered: int, min_leaf: int) -> tuple[Ints, float]:
    """Merge the two most alike until all differ or two are left. Also the log of the Bonferroni multiplier.

    The first `ordered` values are bins of a number, which merge only with their neighbours.
    """
    count = len(sums)
    groups = np.arange(count)
    if count > MOST_MERGED:  # merging is cubic in the values, so the most alike are pooled first
        groups = np.argsort(np.argsort(_main_axis(target.profiles(sums)), kind="stable")) * MOST_MERGED // count
    sums = grouped(sums, groups)
    alive, sizes = np.ones(len(sums), bool), target.sizes(sums).copy()
    # Which groups may merge: neighbouring bins, and an unordered value with any other.
    at = np.arange(len(sums))
    may = (np.abs(at - at[:, None]) == 1) | ((np.maximum.outer(at, at) >= ordered) & (at != at[:, None]))
    log_p = np.where(may, target.log_p_of_pairs(sums[:, None], sums), -np.inf)
    for _ in range(len(sums) - 2):
        options = log_p
        if log_p.max() <= LOG_ALPHA:  # all differ, but a group that is too small must still join another
            options = np.where(np.minimum.outer(sizes, sizes) < min_leaf, log_p, -np.inf)
            if options.max() == -np.inf:
                break
        kept, gone = sorted(divmod(first_least(-options.ravel()), len(sums)))
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        groups[groups == gone], alive[gone] = kept, False
        neighbours = (log_p[kept] > -np.inf) | (log_p[gone] > -np.inf) & (gone < ordered)
        neighbours[[kept, gone]] = False
        log_p[gone] = log_p[:, gone] = -np.inf
        log_p[kept] = log_p[:, kept] = np.where(neighbours, target.log_p_of_pairs(sums[kept], sums), -np.inf)
    return (np.cumsum(alive) - 1)[groups], _log_ways(count, int(alive.sum()), ordered)


def without_small_groups(sums: Floats, target: Target, min_leaf: int) -> Ints | None:
    """Put the rare values in one group, and join that to the value that it is most like if it is still small.

    None where every value can stay by itself.
    """
    sizes = target.sizes(sums)
    is_small = sizes < min_leaf
    if not is_small.any():
        return None
    large, pool = np.flatnonzero(~is_small), sums[is_small].sum(0)
    groups = np.cumsum(~is_small) - 1
    groups[is_small] = len(large)
    if sizes[is_small].sum() < min_leaf and len(large):
        added = target.loss(sums[large] + pool, target.lead) - target.loss(sums[large], target.lead)
        groups[is_small] = first_least(added)
    return groups


def grouped(sums: Floats, groups: Ints) -> Floats:
    totals = np.zeros((groups.max() + 1, sums.shape[1]))
    np.add.at(totals, groups, sums)
    return totals


def _log_ways(values: int, groups: int, ordered: int) -> float:
    """The log of the number of ways to merge the values into so many groups (Kass, 1980)."""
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
