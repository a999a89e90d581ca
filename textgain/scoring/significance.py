"""Whether chance could explain a term's lean towards a class: Fisher's exact test, and Benjamini and Hochberg's q."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textgain._utils.arrays import Floats, Ints
from textgain.counts import TermCounts
from textgain.scoring.scores import distinct_tables

NEGLIGIBLE = 1e-16  # of a sum
SMALL_RESTS = np.array([0, *(math.lgamma(n + 1) - n * math.log(n) + n for n in range(1, 100))])


class Tests(NamedTuple):
    """The tests of some term and class pairs."""

    p_values: Floats
    repeats: Ints
    total: int  # with the pairs that never occur together, whose p-value is 1


class Discoveries(NamedTuple):
    """The q-value of each p-value, in rising order."""

    p_values: Floats
    q_values: Floats

    @staticmethod
    def of(parts: Sequence[Tests]) -> "Discoveries":
        p_values, positions = np.unique(np.concatenate([part.p_values for part in parts]), return_inverse=True)
        ranks = np.cumsum(np.bincount(positions, np.concatenate([part.repeats for part in parts])))
        adjusted = np.minimum(p_values * sum(part.total for part in parts) / ranks, 1)
        return Discoveries(p_values, np.minimum.accumulate(adjusted[::-1])[::-1])

    def q_of(self, p_values: Floats) -> Floats:
        # A worker on another processor may have rounded the same p-value otherwise.
        return np.append(self.q_values, 1)[np.searchsorted(self.p_values, p_values * (1 - 1e-12))]

    def largest_p(self, rate: float) -> float:
        """The largest p-value that passes at this false-discovery rate; below 0 if none does."""
        return float(self.p_values[self.q_values <= rate].max(initial=-1)) * (1 + 1e-12)


def cell_p_values(counts: TermCounts, cells: Ints) -> Floats:
    """The p-values of stored cells: the chance of so many of the term's documents in the class, or more."""
    p_values, kinds = distinct_p_values(counts, cells)
    return p_values[kinds]


def fisher_p_values(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """Fisher's one-sided p-values, for tables with a ≥ 1. Either tail is summed from its largest term outwards."""
    p_values = np.ones(len(a))
    is_above = a * d > b * c
    p_values[is_above] = _upper_tail(a[is_above], b[is_above], c[is_above], d[is_above])
    below = np.flatnonzero(~is_above & (d > 0))
    p_values[below] -= _upper_tail(b[below] + 1, a[below] - 1, d[below] - 1, c[below] + 1)
    return p_values


def distinct_p_values(counts: TermCounts, cells: Ints) -> tuple[Floats, Ints]:
    """A p-value for each distinct table, and each cell's table."""
    tables, kinds = distinct_tables(counts, cells)
    return fisher_p_values(*tables), kinds


def _upper_tail(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """Each table's probability, plus those of the tables with a larger a."""
    sums, live, term, step = np.ones(len(a)), np.arange(len(a)), np.ones(len(a)), 0
    while len(live):
        term *= (b[live] - step) * (c[live] - step) / ((a[live] + step + 1) * (d[live] + step + 1))
        sums[live] += term
        goes_on = term > NEGLIGIBLE * sums[live]
        live, term, step = live[goes_on], term[goes_on], step + 1
    return np.exp(_log_probability(a, b, c, d) + np.log(sums))


def _log_probability(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The hypergeometric log-probability. The large parts of its factorials cancel on paper, so no digit is lost."""
    total, excess = a + b + c + d, a * d - b * c
    result = _rest(a + b) + _rest(c + d) + _rest(a + c) + _rest(b + d) - _rest(total)
    for cell, row, column, sign in (
        (a, a + b, a + c, 1),
        (b, a + b, b + d, -1),
        (c, c + d, a + c, -1),
        (d, c + d, b + d, 1),
    ):
        above_expected = np.divide(sign * excess, row * column, out=np.zeros(len(a)), where=cell > 0)
        result -= _rest(cell) + cell * np.log1p(above_expected)
    return result


def _rest(n: Floats) -> Floats:
    """ln n! − (n ln n − n), by Stirling's series past the table."""
    large = np.maximum(n, len(SMALL_RESTS))
    series = np.log(2 * np.pi * large) / 2 + 1 / (12 * large) - 1 / (360 * large**3) + 1 / (1260 * large**5)
    return np.where(n < len(SMALL_RESTS), SMALL_RESTS.take(n.astype(int), mode="clip"), series)
