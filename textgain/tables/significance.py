"""The p-value of a threshold that was chosen as the best of many."""

import math
from dataclasses import replace

import numpy as np

from textgain._utils import arrays
from textgain.scoring import measures
from textgain.tables.columns import Column
from textgain.tables.splits import Split
from textgain.tables.targets import Classes, Quantity, Target

MANY_CUTS = 5000


def allowing_for_the_search(split: Split, column: Column, target: Target) -> Split:
    """With its p-value multiplied by the number of tries that the search amounts to.

    Neighbouring cuts give nearly the same split. The best of a statistic c over the cuts of n rows is as likely as
    the best of 2 + c·ln n separate tries (Miller and Siegmund, 1982), and never likelier than of all the cuts.
    """
    if split.cuts is None or not len(split.cuts):
        return split
    statistic, freedom = _steady_statistic(split, column, target)
    tries = 2 + statistic * math.log(len(column.values))
    tries = min(tries, _possible_cuts(column))
    if tries <= 1:
        return split
    log_p = max(split.scores["log_p"], float(measures.chi_square_log_p(statistic, freedom)))
    log_p = min(log_p + len(split.cuts) * math.log(tries), 0)
    return replace(split, scores=split.scores | {"log_p": log_p, "p_value": math.exp(log_p)})


def _steady_statistic(split: Split, column: Column, target: Target) -> tuple[float, int]:
    """One that follows χ² even where a branch is a single odd row, unlike Pearson's and F; and its freedom."""
    rows = len(column.values)
    if isinstance(target, Classes):  # G
        return 2 * rows * math.log(2) * split.scores["gain"], (split.size - 1) * (len(target.names) - 1)
    ranks = Quantity(target.ranks)  # Kruskal and Wallis's H
    removed = ranks.scores_of_parts(split.route(column.values), split.size)[ranks.lead]
    return (rows - 1) * removed / ranks.values.var(), split.size - 1


def _possible_cuts(column: Column) -> int:
    """Past MANY_CUTS, the most that the rows could have: that count matters only to p-values below 1e-50."""
    for numbers in (column.values[: 4 * MANY_CUTS], column.values):
        cuts = int(np.count_nonzero(~np.isnan(arrays.distinct(numbers + 0.0)[0]))) - 1
        if cuts > MANY_CUTS:
            return len(column.values) - 1
    return cuts
